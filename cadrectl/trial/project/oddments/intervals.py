"""Half-open intervals of whole numbers: the start is inside, the end is not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Interval:
    start: int
    end: int

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise ValueError("an interval must end after it starts")

    def __contains__(self, point: int) -> bool:
        return self.start <= point < self.end

    def overlaps(self, other: Interval) -> bool:
        """Say whether some point is in both."""
        return self.start < other.end and other.start < self.end


def merge(intervals: Iterable[Interval]) -> list[Interval]:
    """Join the intervals that overlap or touch, and put them in order."""
    merged: list[Interval] = []
    for interval in sorted(intervals):
        if merged and interval.start <= merged[-1].end:
            last = merged.pop()
            merged.append(Interval(last.start, max(last.end, interval.end)))
        else:
            merged.append(interval)
    return merged


def gaps(busy: Iterable[Interval], within: Interval) -> list[Interval]:
    """Return the parts of ``within`` that nothing in ``busy`` covers."""
    free = []
    cursor = within.start
    for interval in merge(busy):
        if interval.start >= within.end:
            break
        if interval.start > cursor:
            free.append(Interval(cursor, interval.start))
        cursor = max(cursor, interval.end)
    if cursor < within.end:
        free.append(Interval(cursor, within.end))
    return free
