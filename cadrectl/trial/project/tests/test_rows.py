import unittest

from oddments.rows import format_row, parse_row


class RowTest(unittest.TestCase):
    def test_a_delimiter_is_quoted(self) -> None:
        self.assertEqual(format_row(["a", "b,c"]), 'a,"b,c"')

    def test_an_address_of_two_lines_stays_one_field(self) -> None:
        self.assertEqual(format_row(["Ada", "1 Elm St\nBath"]), 'Ada,"1 Elm St\nBath"')

    def test_empty_fields_are_kept(self) -> None:
        self.assertEqual(parse_row("a,,b,"), ["a", "", "b", ""])

    def test_a_row_is_read_back_as_it_was_written(self) -> None:
        fields = ['a 12" record, used', "4.50"]
        self.assertEqual(parse_row(format_row(fields)), fields)
