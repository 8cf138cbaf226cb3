import unittest

from splitbill.money import add_tip, format_amount


class MoneyTest(unittest.TestCase):
    def test_tip_is_rounded_to_a_cent(self):
        self.assertEqual(add_tip(1999, 15), 2299)

    def test_dollars_and_cents(self):
        self.assertEqual(format_amount(1250), "$12.50")

    def test_cents_keep_two_digits(self):
        self.assertEqual(format_amount(1205), "$12.05")
