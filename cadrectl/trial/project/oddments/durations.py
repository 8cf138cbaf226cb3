"""Lengths of time as people write them, such as ``1h 30m``."""

import re

UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}

_PART = re.compile(r"\s*(\d+)\s*([a-z])")


def parse_duration(text: str) -> int:
    """Return the seconds in a duration. Its parts may come in any order."""
    rest = text.strip().lower()
    if not rest:
        raise ValueError("the duration is empty")
    seconds = 0
    while rest:
        part = _PART.match(rest)
        if part is None or part[2] not in UNITS:
            raise ValueError(f"not a duration: {text!r}")
        seconds += int(part[1]) * UNITS[part[2]]
        rest = rest[part.end() :]
    return seconds


def format_duration(seconds: int) -> str:
    """Write a duration with the largest units first, leaving out empty ones."""
    if seconds < 0:
        raise ValueError("a duration cannot be negative")
    parts = []
    for unit, size in UNITS.items():
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts) or "0s"


def billable(worked: str, increment: str = "15m") -> str:
    """Round the time worked up to a whole number of increments."""
    seconds, step = parse_duration(worked), parse_duration(increment)
    return format_duration(_round_up(seconds, step))


def _round_up(amount: int, step: int) -> int:
    return (amount + step - 1) // step * step
