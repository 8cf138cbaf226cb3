"""Version numbers, and ranges of them such as ``>=1.2, <2`` or ``^1.4``."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

_CLAUSE = re.compile(r"(>=|<=|==|!=|>|<|\^)\s*(\S+)")
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


class Version(NamedTuple):
    major: int
    minor: int
    patch: int


def parse_version(text: str) -> Version:
    """Read ``1.2.3``, ``v1.2`` or ``1``."""
    parts = text.strip().lstrip("v").split(".")
    if len(parts) > 3 or not all(part.isdecimal() for part in parts):
        raise ValueError(f"not a version: {text!r}")
    return Version(*_padded([int(part) for part in parts], 3))


def satisfies(version: str, requirement: str) -> bool:
    """Say whether a version meets every comma-separated clause."""
    parsed = parse_version(version)
    return all(_meets(parsed, clause) for clause in requirement.split(","))


def newest(versions: Iterable[str], requirement: str) -> str | None:
    """Return the highest version that meets the requirement, if any does."""
    allowed = [version for version in versions if satisfies(version, requirement)]
    return max(allowed, key=parse_version, default=None)


def _meets(version: Version, clause: str) -> bool:
    match = _CLAUSE.fullmatch(clause.strip())
    if match is None:
        raise ValueError(f"not a requirement: {clause!r}")
    bound = parse_version(match[2])
    if match[1] == "^":
        return bound <= version < _next_breaking(bound)
    return bool(_COMPARISONS[match[1]](version, bound))


def _next_breaking(version: Version) -> Version:
    """Before 1.0 a new minor version may break things; later only a major one."""
    if version.major == 0:
        return Version(0, version.minor + 1, 0)
    return Version(version.major + 1, 0, 0)


def _padded(numbers: list[int], length: int) -> list[int]:
    zeros = [0] * (length - len(numbers))
    return numbers + zeros
