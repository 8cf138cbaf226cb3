import unittest

from oddments.slugs import slugify, unique_slug


class SlugTest(unittest.TestCase):
    def test_punctuation_is_dropped(self) -> None:
        self.assertEqual(slugify("What's new, in 2.0?"), "whats-new-in-2-0")

    def test_a_long_title_is_cut_between_words(self) -> None:
        self.assertEqual(slugify("The quick brown fox", max_length=14), "the-quick")

    def test_a_taken_slug_gets_a_number(self) -> None:
        self.assertEqual(unique_slug("News", {"news", "news-2"}), "news-3")

    def test_a_french_title_collides_with_its_plain_spelling(self) -> None:
        self.assertEqual(unique_slug("Crème", {"creme"}), "creme-2")
