//! The best passages, chosen to fit and laid out for a model.

use cadre_workspace::Symbol;

use crate::Ranking;

/// Whole lines of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub path: String,
    pub first_line: usize,
    pub last_line: usize,
    pub total_lines: usize,
    /// The definition that it starts in, such as `Cart.total`, or nothing.
    pub symbol: String,
    pub text: String,
    pub relevance: Relevance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// A failing test runs it.
    UnderTest,
    /// It is worth its place even where tokens are scarce.
    Likely,
    Possible,
}

impl Ranking {
    /// The best passages that fit in `max_bytes`, best first.
    pub fn excerpts(&self, max_bytes: usize) -> Vec<Excerpt> {
        self.excerpts_down_to(Relevance::Possible, max_bytes)
    }

    /// As [`Self::excerpts`], without those that are merely possible.
    pub fn likely(&self, max_bytes: usize) -> Vec<Excerpt> {
        self.excerpts_down_to(Relevance::Likely, max_bytes)
    }

    fn excerpts_down_to(&self, least: Relevance, mut room: usize) -> Vec<Excerpt> {
        let best = self.passages.iter().take_while(|it| it.relevance <= least);
        let fitting = best.filter_map(|scored| {
            let source = &self.sources[scored.source];
            let passage = &source.passages[scored.passage];
            room = room.checked_sub(passage.bytes.len())?;
            Some(Excerpt {
                path: source.path.clone(),
                first_line: passage.lines.start + 1,
                last_line: passage.lines.end,
                total_lines: source.total_lines,
                symbol: source.symbol_of(passage).map(Symbol::full_name).unwrap_or_default(),
                text: source.text_of(passage).lines().flat_map(|line| [line, "\n"]).collect(),
                relevance: scored.relevance,
            })
        });
        fitting.collect()
    }
}

impl Excerpt {
    /// Brings `excerpts` together by file, the best file first, and joins those that touch.
    pub fn joined(mut excerpts: Vec<Self>) -> Vec<Self> {
        let paths = Vec::from_iter(excerpts.iter().map(|it| it.path.clone()));
        excerpts.sort_by_cached_key(|it| {
            (paths.iter().position(|path| *path == it.path), it.first_line)
        });
        excerpts.dedup_by(|next, before| {
            let touches = before.runs_into(next);
            if touches {
                before.text += &next.text;
                before.last_line = next.last_line;
                before.relevance = before.relevance.min(next.relevance);
            }
            touches
        });
        excerpts
    }

    /// Whether `next` begins on the line after this ends.
    pub fn runs_into(&self, next: &Self) -> bool {
        next.first_line == self.last_line + 1 && next.path == self.path
    }

    /// The line that [`layout`] puts above it.
    pub fn heading(&self) -> String {
        let Self { path, first_line, last_line, total_lines, symbol, .. } = self;
        match (first_line, symbol.as_str()) {
            (1, _) if last_line == total_lines => format!("[{path}, whole]"),
            (_, "") => format!("[{path}:{first_line}-{last_line}]"),
            _ => format!("[{path}:{first_line}-{last_line} {symbol}]"),
        }
    }
}

/// Each run of lines under a heading that says where it is. The lines themselves stay bare, as small
/// models copy numbers in a margin into their edits.
pub fn layout(excerpts: Vec<Excerpt>) -> String {
    let section = |it: &Excerpt| format!("{}\n{}", it.heading(), it.text.trim_end());
    Vec::from_iter(Excerpt::joined(excerpts).iter().map(section)).join("\n\n")
}
