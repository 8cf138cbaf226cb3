//! A part's figures, as Markdown.

use std::fmt;
use std::time::Duration;

pub(super) struct Table {
    title: &'static str,
    heads: &'static [&'static str],
    rows: Vec<String>,
}

impl Table {
    pub(super) fn new(title: &'static str, heads: &'static [&'static str]) -> Self {
        Self { title, heads, rows: Vec::new() }
    }

    pub(super) fn row(&mut self, cells: &[&dyn fmt::Display]) {
        self.rows.push(cells.iter().map(|cell| format!("| {cell} ")).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (heads, rule) = (self.heads.join(" | "), "--:|".repeat(self.heads.len() - 1));
        write!(f, "### {}\n\n| {heads} |\n|---|{rule}", self.title)?;
        self.rows.iter().try_for_each(|row| write!(f, "\n{row}|"))
    }
}

pub(super) fn time(span: Duration) -> String {
    match span.as_millis() {
        ..10 => format!("{:.2} ms", span.as_secs_f64() * 1000.0),
        millis @ ..1000 => format!("{millis} ms"),
        _ => format!("{:.2} s", span.as_secs_f64()),
    }
}

pub(super) fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

pub(super) fn ratio(span: Duration, to: Duration) -> String {
    format!("{:.2}×", span.div_duration_f64(to))
}

pub(super) fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}
