import unittest

from oddments.intervals import Interval, gaps, merge


class IntervalTest(unittest.TestCase):
    def test_intervals_with_a_common_point_overlap(self) -> None:
        self.assertTrue(Interval(1, 5).overlaps(Interval(4, 8)))

    def test_neighbours_do_not_overlap(self) -> None:
        self.assertFalse(Interval(1, 5).overlaps(Interval(5, 8)))

    def test_neighbours_are_merged(self) -> None:
        self.assertEqual(merge([Interval(5, 8), Interval(1, 5)]), [Interval(1, 8)])

    def test_the_free_hours_of_a_day_are_found(self) -> None:
        meetings = [Interval(9, 13), Interval(10, 11), Interval(15, 16)]
        free = gaps(meetings, within=Interval(9, 17))
        self.assertEqual(free, [Interval(13, 15), Interval(16, 17)])
