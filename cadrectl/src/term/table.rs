//! Columns without borders, so that output can be copied and piped.

use super::{Line, NARROWEST, dim, out, row};

const GAP: &str = "  ";

pub(crate) struct Table<const N: usize> {
    right_aligned: [bool; N],
    rows: Vec<[Line; N]>,
}

impl<const N: usize> Table<N> {
    /// A heading that starts with `>` aligns its column to the right.
    pub(crate) fn new(headings: [&str; N]) -> Self {
        Self {
            right_aligned: headings.map(|heading| heading.starts_with('>')),
            rows: vec![headings.map(|heading| dim(heading.trim_start_matches('>').to_uppercase()))],
        }
    }

    pub(crate) fn headless() -> Self {
        Self { right_aligned: [false; N], rows: Vec::new() }
    }

    pub(crate) fn push(&mut self, row: [Line; N]) {
        self.rows.push(row);
    }

    /// Every cell in full.
    pub(crate) fn lines(self) -> Vec<Line> {
        self.within(None)
    }

    /// With the last column cut to fit the terminal, if there is one.
    pub(crate) fn fitted(self) -> Vec<Line> {
        self.within(out::terminal_width())
    }

    fn within(self, limit: Option<usize>) -> Vec<Line> {
        let widths: [usize; N] = std::array::from_fn(|column| {
            self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0)
        });
        let lay_out = |cells: [Line; N]| {
            let last = cells.iter().rposition(|cell| cell.width() > 0).unwrap_or(0);
            let mut line = Line::default();
            for (column, cell) in cells.into_iter().enumerate().take(last + 1) {
                let room = limit.map_or(usize::MAX, |limit| limit.saturating_sub(line.width()));
                line = line.and(match (self.right_aligned[column], column == last) {
                    (true, _) => row![" ".repeat(widths[column] - cell.width()), cell],
                    (false, false) => cell.padded(widths[column]),
                    (false, true) if limit.is_some() && room >= NARROWEST / 2 => cell.clipped(room),
                    (false, true) => cell.prose(),
                });
                if column < last {
                    line = line.and(GAP);
                }
            }
            line
        };
        self.rows.into_iter().map(lay_out).collect()
    }
}

/// Labelled values, one under another. A label with no lines is left out.
pub(crate) fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Vec<Line>)>) -> Vec<Line> {
    let mut table = Table::headless();
    for (label, lines) in fields {
        for (index, line) in lines.into_iter().enumerate() {
            table.push([row![GAP, dim(if index == 0 { label } else { "" })], line]);
        }
    }
    table.lines()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::unstyled;

    #[test]
    fn columns_align_and_only_the_last_is_cut() {
        let mut table = Table::new(["id", ">calls", "goal"]);
        table.push(["日本".into(), "7".into(), "Make every failing test pass again".into()]);
        table.push(["b".into(), "1,200".into(), "".into()]);
        assert_eq!(
            unstyled(&table.within(Some(30))),
            "ID    CALLS  GOAL\n日本      7  Make every faili…\nb     1,200\n"
        );
    }

    #[test]
    fn an_empty_field_is_left_out() {
        let lines = fields([("Checks", vec!["a".into(), "b".into()]), ("Reviewers", vec![])]);
        assert_eq!(unstyled(&lines), "  Checks  a\n          b\n");
    }
}
