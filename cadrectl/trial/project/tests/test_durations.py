import unittest

from oddments.durations import billable, format_duration, parse_duration


class DurationTest(unittest.TestCase):
    def test_parts_are_added_up(self) -> None:
        self.assertEqual(parse_duration("1h 30m"), 5400)

    def test_an_unknown_unit_is_refused(self) -> None:
        with self.assertRaises(ValueError):
            parse_duration("3y")

    def test_empty_units_are_left_out(self) -> None:
        self.assertEqual(format_duration(3605), "1h 5s")

    def test_a_started_increment_is_billed_in_full(self) -> None:
        self.assertEqual(billable("50m"), "1h")
