import unittest

from splitbill.split import shares


class SplitTest(unittest.TestCase):
    def test_even_split(self):
        self.assertEqual(shares(900, 3), [300, 300, 300])

    def test_no_cent_is_lost(self):
        self.assertEqual(shares(1000, 3), [334, 333, 333])

    def test_someone_has_to_pay(self):
        with self.assertRaises(ValueError):
            shares(1000, 0)
