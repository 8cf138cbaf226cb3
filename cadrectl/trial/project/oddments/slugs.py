"""Titles as parts of addresses: lower-case ASCII words joined by hyphens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container

_WORD = re.compile(r"[a-z0-9]+")


def slugify(title: str, max_length: int = 60) -> str:
    """Make a slug of at most ``max_length`` characters, cut between words."""
    words = _WORD.findall(_plain(title).replace("'", ""))
    if not words:
        return "untitled"
    slug = words[0][:max_length]
    for word in words[1:]:
        if len(slug) + 1 + len(word) > max_length:
            break
        slug += "-" + word
    return slug


def unique_slug(title: str, taken: Container[str]) -> str:
    """Make a slug that is not taken, by adding ``-2``, ``-3`` and so on."""
    base = slugify(title)
    slug, number = base, 1
    while slug in taken:
        number += 1
        slug = f"{base}-{number}"
    return slug


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    bare = (letter for letter in letters if not unicodedata.combining(letter))
    return "".join(bare).casefold()
