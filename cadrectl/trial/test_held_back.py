"""Decides whether a bug is really fixed. No model on trial sees this file.

It asks only for what the package documents, over many inputs, so that any true
fix passes and code that fits only the visible tests does not.
"""

import csv
import io
import itertools
import unittest

from oddments.cache import LruCache
from oddments.durations import billable, format_duration, parse_duration
from oddments.intervals import Interval, gaps, merge
from oddments.rows import format_row, parse_row
from oddments.slugs import slugify, unique_slug
from oddments.versions import newest, parse_version, satisfies

INTERVALS = [Interval(*ends) for ends in itertools.combinations(range(7), 2)]
FIELDS = ["", "plain", "a,b", "a;b", '"', 'say "hi"', '"",', "two\nlines", "\n"]


def points(*intervals: Interval) -> set[int]:
    return {point for it in intervals for point in range(it.start, it.end)}


class HeldBackTest(unittest.TestCase):
    def test_durations_are_read_back_as_they_were_written(self) -> None:
        for seconds in range(0, 2_000_000, 7919):
            self.assertEqual(parse_duration(format_duration(seconds)), seconds)

    def test_time_is_billed_in_whole_increments(self) -> None:
        for worked, step in itertools.product(range(70), [1, 6, 15, 60]):
            billed = next(it for it in itertools.count(0, step) if it >= worked)
            expected = format_duration(billed * 60)
            self.assertEqual(billable(f"{worked}m", f"{step}m"), expected)

    def test_the_missing_parts_of_a_version_are_zero(self) -> None:
        self.assertEqual(parse_version("3"), (3, 0, 0))
        self.assertEqual(parse_version("v4.11"), (4, 11, 0))
        self.assertTrue(satisfies("2.5", "==2.5.0"))
        self.assertEqual(newest(["2.9.9", "3", "3.10", "4"], "<4"), "3.10")
        self.assertIsNone(newest(["1.0.0"], ">1"))

    def test_a_caret_stops_at_the_next_breaking_version(self) -> None:
        for number in range(1, 12):
            self.assertTrue(satisfies(f"0.{number}.9", f"^0.{number}.2"))
            self.assertFalse(satisfies(f"0.{number}.1", f"^0.{number}.2"))
            self.assertFalse(satisfies(f"0.{number + 1}.0", f"^0.{number}.2"))
            self.assertTrue(satisfies(f"{number}.9.0", f"^{number}.2.0"))
            self.assertFalse(satisfies(f"{number + 1}.0.0", f"^{number}.2.0"))

    def test_intervals_overlap_when_they_share_a_point(self) -> None:
        for a, b in itertools.product(INTERVALS, repeat=2):
            self.assertEqual(a.overlaps(b), bool(points(a) & points(b)), (a, b))

    def test_merging_keeps_every_point(self) -> None:
        for some in itertools.combinations(INTERVALS, 3):
            merged = merge(reversed(some))
            self.assertEqual(points(*merged), points(*some), some)
            for index in range(1, len(merged)):
                self.assertLess(merged[index - 1].end, merged[index].start)

    def test_gaps_are_the_points_that_are_not_busy(self) -> None:
        for a, b, within in itertools.product(INTERVALS, repeat=3):
            free = points(*gaps([a, b], within))
            self.assertEqual(free, points(within) - points(a, b), (a, b, within))

    def test_a_slug_has_as_many_words_as_fit(self) -> None:
        words = ["one", "by", "one", "they", "all", "went", "home"]
        starts = ["-".join(words[:count]) for count in range(1, 8)]
        for length in range(3, 32):
            expected = max(start for start in starts if len(start) <= length)
            self.assertEqual(slugify(" ".join(words), length), expected)

    def test_accents_are_dropped_from_slugs(self) -> None:
        self.assertEqual(slugify("Señor Dvořák über Åland"), "senor-dvorak-uber-aland")
        self.assertEqual(unique_slug("São Tomé", {"sao-tome"}), "sao-tome-2")

    def test_the_cache_holds_the_keys_used_last(self) -> None:
        actions = list(itertools.product(["get", "put"], "wxyz"))
        for steps in itertools.product(actions, repeat=3):
            cache: LruCache[str] = LruCache(3)
            used: list[str] = []
            for action, key in [("put", "x"), ("put", "y"), ("put", "z"), *steps]:
                if action == "put":
                    cache.put(key, key.upper())
                else:
                    expected = key.upper() if key in used else None
                    self.assertEqual(cache.get(key), expected, steps)
                if action == "put" or key in used:
                    used = [*(other for other in used if other != key), key][-3:]
            self.assertEqual([key for key in "wxyz" if key in cache], sorted(used))

    def test_rows_agree_with_the_csv_module(self) -> None:
        for first, second, delimiter in itertools.product(FIELDS, FIELDS, ",;"):
            written = io.StringIO()
            csv.writer(written, delimiter=delimiter).writerow([first, second])
            row = written.getvalue().removesuffix("\r\n")
            self.assertEqual(format_row([first, second], delimiter), row)
            self.assertEqual(parse_row(row, delimiter), [first, second])
