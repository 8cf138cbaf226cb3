//! A few lines that are redrawn in place, under output that scrolls.

use std::io::{self, IsTerminal};

use super::{Line, out};

/// Clears itself when dropped.
#[derive(Default)]
pub(crate) struct Live {
    /// The widths of the lines on the screen.
    drawn: Vec<usize>,
}

/// Whether standard output is a terminal whose cursor can be moved.
pub(crate) fn is_possible() -> bool {
    // On Windows this also turns the console's handling of ANSI codes on.
    let ansi = anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    io::stdout().is_terminal() && ansi && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

impl Live {
    /// Adds `record` to the scrolling output, and puts `status` under it in place of the last one.
    pub(crate) fn draw(&mut self, record: Vec<Line>, status: Vec<Line>) {
        let size = terminal_size::terminal_size_of(io::stdout());
        let (width, height) =
            size.map_or((80, 24), |(width, height)| (width.0.into(), usize::from(height.0)));
        // Lines drawn before the window was narrowed have wrapped since.
        let rows: usize =
            self.drawn.iter().map(|drawn| drawn.div_ceil(usize::max(width, 1)).max(1)).sum();
        let hidden = status.len().saturating_sub(height.saturating_sub(1));
        let status: Vec<Line> = status
            .into_iter()
            .skip(hidden)
            .map(|line| line.clipped(width.saturating_sub(1)))
            .collect();
        self.drawn = status.iter().map(Line::width).collect();

        // One write, so that the screen is never seen half drawn.
        let mut frame = if rows > 0 { format!("\r\x1b[{rows}A\x1b[J") } else { String::new() };
        let coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        for line in record.into_iter().flat_map(|line| line.wrapped(width)).chain(status) {
            frame += &if coloured { line.painted() } else { line.to_string() };
            frame.push('\n');
        }
        out::raw(frame);
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.draw(Vec::new(), Vec::new());
    }
}
