//! Finds the text that an edit names, and replaces only that.

use std::ops::Range;

use crate::FileError;
use crate::encoding::clip;
use crate::line_ends::{ending_near, restore, to_lf};
use crate::reindent::{indent_of, reindent, squeeze};

const PLACES_SHOWN: usize = 8;
const NEAREST_LINES_SHOWN: usize = 14;

pub(crate) struct Edited {
    pub(crate) content: String,
    pub(crate) line: usize,
    /// The match ignored spacing, and the new text was fitted to the file.
    pub(crate) refitted: bool,
}

#[derive(Clone)]
struct Match {
    bytes: Range<usize>,
    line: usize,
}

pub(crate) fn edit(
    path: &str,
    content: &str,
    old: &str,
    new: &str,
    line: Option<usize>,
) -> Result<Edited, FileError> {
    let (old, new) = (to_lf(old), to_lf(new));
    if old.trim().is_empty() {
        return Err(FileError::BlankOld { path: path.to_owned() });
    }
    let mut matches = find_ignoring(content, &old, |c| c == '\r');
    let exact = !matches.is_empty();
    if !exact {
        matches = find_ignoring(content, &old, char::is_whitespace);
        matches.retain(|found| {
            !splits_word(content, found.bytes.start) && !splits_word(content, found.bytes.end)
        });
    }
    if matches.is_empty() {
        return Err(FileError::NoMatch { path: path.to_owned(), hint: hint(content, &old, &new) });
    }
    let Some(Match { mut bytes, line }) = choose(&matches, line, old.lines().count()) else {
        return Err(FileError::Ambiguous {
            path: path.to_owned(),
            count: matches.len(),
            places: places(content, &matches),
        });
    };
    let refitted = !exact || lacks_indentation(content, &bytes, &old, &new);
    let new = if refitted {
        let fitted;
        (bytes, fitted) = refit(content, bytes, &old, &new);
        fitted
    } else {
        if old.starts_with('\n') && content[..bytes.start].ends_with('\r') {
            bytes.start -= 1;
        }
        new
    };
    let new = restore(&content[bytes.clone()], &new, ending_near(content, bytes.end));
    let content = [&content[..bytes.start], &new, &content[bytes.end..]].concat();
    Ok(Edited { content, line, refitted })
}

/// Every place, overlaps included, where `needle` occurs once both sides lose the `ignored` characters.
fn find_ignoring(content: &str, needle: &str, ignored: fn(char) -> bool) -> Vec<Match> {
    let (haystack, needle) = (content.replace(ignored, ""), needle.replace(ignored, ""));
    let (Some(first), Some(last)) = (needle.chars().next(), needle.chars().next_back()) else {
        return Vec::new();
    };
    // Two cursors translate offsets in the haystack back to the content, in one pass each.
    let cursor = || {
        let (mut kept, mut line) = (0, 1);
        content.char_indices().filter_map(move |(offset, c)| {
            let position = (kept, offset, line);
            line += usize::from(c == '\n');
            (!ignored(c)).then(|| {
                kept += c.len_utf8();
                position
            })
        })
    };
    let (mut starts, mut ends) = (cursor(), cursor());
    let mut from = 0;
    std::iter::from_fn(|| {
        let at = from + haystack[from..].find(&needle)?;
        from = at + first.len_utf8();
        let (_, start, line) = starts.find(|(kept, ..)| *kept == at)?;
        let (_, end, _) = ends.find(|(kept, ..)| kept + last.len_utf8() == at + needle.len())?;
        Some(Match { bytes: start..end + last.len_utf8(), line })
    })
    .collect()
}

fn splits_word(content: &str, offset: usize) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    content[..offset].ends_with(is_word) && content[offset..].starts_with(is_word)
}

/// The only match, or the only one nearest to `line`.
fn choose(matches: &[Match], line: Option<usize>, height: usize) -> Option<Match> {
    let distance = |found: &Match| {
        line.map(|line| {
            let outside =
                line.abs_diff(line.clamp(found.line, found.line + height.saturating_sub(1)));
            (outside, line.abs_diff(found.line))
        })
    };
    let least = matches.iter().map(distance).min()?;
    let mut nearest = matches.iter().filter(|found| distance(found) == least);
    nearest.next().filter(|_| nearest.next().is_none()).cloned()
}

/// What stands before and after `bytes` on its first and last line.
fn margins<'a>(content: &'a str, bytes: &Range<usize>) -> (&'a str, &'a str) {
    let before = content[..bytes.start].rsplit('\n').next().unwrap_or_default();
    let after = content[bytes.end..].split_inclusive('\n').next().unwrap_or_default();
    (before, after)
}

/// Whether a one-line `old` matched only because too little indentation is part of the right
/// amount, so that the lines which `new` adds would land too far left.
fn lacks_indentation(content: &str, bytes: &Range<usize>, old: &str, new: &str) -> bool {
    let (before, after) = margins(content, bytes);
    let whole_line = before.trim().is_empty() && (old.ends_with('\n') || after.trim().is_empty());
    let mut added = new.lines().skip(1).take_while(|line| !line.trim().is_empty());
    !before.is_empty()
        && whole_line
        && old.lines().count() == 1
        && added.any(|line| indent_of(line) == indent_of(old))
}

/// The bytes to replace and their replacement, for a match whose spacing differs from `old`.
fn refit(content: &str, found: Range<usize>, old: &str, new: &str) -> (Range<usize>, String) {
    let text = &content[found.clone()];
    let found = found.end - text.trim_start().len()..found.start + text.trim_end().len();
    let (before, after) = margins(content, &found);
    let line_start = found.start - before.len();
    let opens_line = before.trim().is_empty();
    if opens_line && after.trim().is_empty() && new.trim().is_empty() {
        return (line_start..found.end + after.len(), String::new());
    }
    let actual = [indent_of(before), &to_lf(&content[found.clone()])].concat();
    let fitted = reindent(&actual, old, new);
    if opens_line {
        (line_start..found.end, fitted)
    } else {
        (found, fitted.trim_start_matches([' ', '\t']).to_owned())
    }
}

fn places(content: &str, matches: &[Match]) -> String {
    let shown = matches.iter().take(PLACES_SHOWN).map(|found| {
        let text = content.lines().nth(found.line - 1).unwrap_or_default();
        format!("line {}: {}", found.line, clip(text.trim(), 100))
    });
    shown.collect::<Vec<_>>().join("\n")
}

fn hint(content: &str, old: &str, new: &str) -> String {
    let lines: Vec<&str> = content.lines().collect();
    let Some(nearest) = nearest_lines(&lines, old) else {
        return "Nothing there is like it. Read the file again and copy `old` from it.".to_owned();
    };
    let shown: Vec<&str> = lines[nearest.clone()].iter().map(|line| clip(line, 200)).collect();
    let done = squeeze(new).len() > 12 && squeeze(&shown.concat()).contains(&squeeze(new));
    format!(
        "{}Copy `old` from the nearest text, lines {}-{}:\n{}",
        if done { "`new` is already there, so this edit may be done. If not: " } else { "" },
        nearest.start + 1,
        nearest.end,
        shown.join("\n")
    )
}

/// The lines most like `old`, with one more on each side.
fn nearest_lines(lines: &[&str], old: &str) -> Option<Range<usize>> {
    let wanted: Vec<LetterPairs> =
        old.trim().lines().take(NEAREST_LINES_SHOWN - 2).map(LetterPairs::of).collect();
    let present: Vec<LetterPairs> = lines.iter().copied().map(LetterPairs::of).collect();
    let score = |start: usize| -> u32 {
        wanted.iter().zip(&present[start..]).map(|(a, b)| a.shared(b)).sum()
    };
    let start = (0..lines.len()).rev().max_by_key(|&start| score(start))?;
    let perfect: u32 = wanted.iter().map(|pairs| pairs.shared(pairs)).sum();
    (score(start) * 4 > perfect)
        .then(|| start.saturating_sub(1)..lines.len().min(start + wanted.len() + 1))
}

/// A line's adjacent letters, hashed into a set that is cheap enough to compare across megabytes.
struct LetterPairs(u128);

impl LetterPairs {
    fn of(line: &str) -> Self {
        let pairs = line.trim().as_bytes().array_windows().take(120);
        Self(pairs.fold(0, |set, &[a, b]| set | 1 << ((u32::from(a) * 31 + u32::from(b)) % 128)))
    }

    /// How much two lines share, discounted by how much they do not.
    fn shared(&self, other: &Self) -> u32 {
        let both = (self.0 & other.0).count_ones();
        100 * both * both / (self.0 | other.0).count_ones().max(1)
    }
}
