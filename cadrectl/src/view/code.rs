//! Lines of a project's files.

use crate::api::Excerpt;
use crate::term::{Line, bold, dim, plain, row};

pub(crate) fn excerpts(excerpts: &[Excerpt]) -> Vec<Line> {
    if excerpts.is_empty() {
        return vec![plain(
            "No file has any of those words. Name a function, a file or a message.",
        )];
    }
    let last = excerpts.iter().map(|it| it.last_line).max().unwrap_or_default();
    let width = last.to_string().len();
    let section = |Excerpt { path, first_line, symbol, text, .. }: &Excerpt| {
        let heading =
            row![bold(format!("{path}:{first_line}")), dim(format!("  {symbol}").trim_end())];
        let lines = text.trim_end().lines().zip(*first_line..);
        let lines = lines.map(|(line, number)| row![dim(format!("{number:>width$}  ")), line]);
        Vec::from_iter([heading].into_iter().chain(lines))
    };
    Vec::from_iter(excerpts.iter().map(section)).join(&plain(""))
}
