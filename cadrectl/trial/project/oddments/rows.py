"""Rows of delimited text, quoted as spreadsheets do it."""

from __future__ import annotations

from collections.abc import Iterable

QUOTE = '"'


def format_row(fields: Iterable[str], delimiter: str = ",") -> str:
    """Join fields, quoting only those that need it."""
    return delimiter.join(_quoted(field, delimiter) for field in fields)


def parse_row(row: str, delimiter: str = ",") -> list[str]:
    """Split a row. Inside quotes, two quotes stand for one."""
    fields = [""]
    in_quotes = False
    position = 0
    while position < len(row):
        character = row[position]
        if in_quotes and row.startswith(QUOTE * 2, position):
            fields[-1] += QUOTE
            position += 1
        elif character == QUOTE:
            in_quotes = not in_quotes
        elif character == delimiter and not in_quotes:
            fields.append("")
        else:
            fields[-1] += character
        position += 1
    if in_quotes:
        raise ValueError(f"a quote is never closed: {row!r}")
    return fields


def _quoted(field: str, delimiter: str) -> str:
    if not any(special in field for special in (delimiter, QUOTE, "\n")):
        return field
    return QUOTE + field.replace(QUOTE, QUOTE * 2) + QUOTE
