import unittest

from oddments.versions import newest, parse_version, satisfies


class VersionTest(unittest.TestCase):
    def test_a_leading_v_is_dropped(self) -> None:
        self.assertEqual(parse_version("v1.2.3"), (1, 2, 3))

    def test_the_newest_version_in_range_is_picked(self) -> None:
        released = ["1.1.0", "1.9.2", "1.10.0", "2.0.0"]
        self.assertEqual(newest(released, ">=1.2, <2"), "1.10.0")

    def test_a_caret_allows_compatible_versions(self) -> None:
        self.assertTrue(satisfies("1.7.0", "^1.4.2"))

    def test_a_caret_refuses_breaking_versions(self) -> None:
        self.assertFalse(satisfies("2.0.0", "^1.4.2"))
        self.assertFalse(satisfies("0.4.0", "^0.3.1"))
