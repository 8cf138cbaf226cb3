import unittest

from oddments.cache import LruCache


class CacheTest(unittest.TestCase):
    def setUp(self) -> None:
        self.cache: LruCache[int] = LruCache(2)
        self.cache.put("a", 1)
        self.cache.put("b", 2)

    def test_the_oldest_entry_makes_room(self) -> None:
        self.cache.put("c", 3)
        self.assertNotIn("a", self.cache)
        self.assertEqual(len(self.cache), 2)

    def test_an_entry_that_was_read_is_kept(self) -> None:
        self.cache.get("a")
        self.cache.put("c", 3)
        self.assertIn("a", self.cache)

    def test_only_a_missing_value_is_computed(self) -> None:
        self.assertEqual(self.cache.fetch("b", len), 2)
        self.assertEqual(self.cache.fetch("four", len), 4)
