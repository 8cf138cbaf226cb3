//! Paths in few characters: a line for each folder, and counts for what does not fit.

use std::collections::BTreeMap;

use crate::split;

const DEEPEST_SUMMARY: usize = 4;

/// Names as many of the `ranked` paths as fit in `max_chars`, best first, and counts the others.
pub(crate) fn listing(ranked: &[&str], max_chars: usize) -> String {
    let fits = |text: &String, room: usize| text.chars().count() <= room;
    // A name takes at least two characters, which bounds the search.
    let most = ranked.len().min(max_chars / 2);
    if most == ranked.len() {
        let whole = render(ranked, &Counts::of(ranked, 0));
        if fits(&whole, max_chars) {
            return whole;
        }
    }
    let deeper = (1..=DEEPEST_SUMMARY).map(|depth| Counts::of(ranked, depth));
    let counts = deeper.take_while(|counts| fits(&render(&[], counts), max_chars / 3)).last();
    let counts = counts.unwrap_or_else(|| Counts::of(ranked, 0));
    let lengths: Vec<usize> = (0..=most).collect();
    let too_many =
        lengths.partition_point(|&named| fits(&render(&ranked[..named], &counts), max_chars));
    too_many.checked_sub(1).map(|named| render(&ranked[..named], &counts)).unwrap_or_default()
}

/// How many files are under each folder, going no more than `depth` folders down.
struct Counts<'a> {
    depth: usize,
    files: BTreeMap<&'a str, usize>,
}

impl<'a> Counts<'a> {
    fn of(paths: &[&'a str], depth: usize) -> Self {
        let mut files = BTreeMap::new();
        for path in paths {
            *files.entry(ancestor(path, depth)).or_default() += 1;
        }
        Self { depth, files }
    }
}

fn ancestor(path: &str, depth: usize) -> &str {
    path.match_indices('/').take(depth).last().map_or("", |(end, _)| &path[..end])
}

fn render(named: &[&str], counts: &Counts) -> String {
    let mut folders: BTreeMap<&str, (Vec<&str>, usize)> =
        counts.files.iter().map(|(&folder, &count)| (folder, (Vec::new(), count))).collect();
    for path in named {
        let (folder, name) = split(path);
        folders.entry(folder).or_default().0.push(name);
        folders.entry(ancestor(path, counts.depth)).and_modify(|(_, unnamed)| *unnamed -= 1);
    }
    let lines = folders.into_iter().filter_map(|(folder, (mut names, unnamed))| {
        names.sort_unstable();
        let separator = if names.iter().any(|name| name.contains(' ')) { ", " } else { " " };
        let folder = if folder.is_empty() { "." } else { folder };
        Some(match (&names[..], unnamed) {
            ([], 0) => return None,
            ([], _) => format!("{folder}/ ({unnamed} more)"),
            ([name], 0) => format!("{folder}/{name}"),
            (_, 0) => format!("{folder}/: {}", names.join(separator)),
            _ => format!("{folder}/: {} ({unnamed} more)", names.join(separator)),
        })
    });
    lines.collect::<Vec<_>>().join("\n")
}
