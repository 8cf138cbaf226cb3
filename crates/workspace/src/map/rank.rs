//! Orders files by how likely a task is to need them.

use std::collections::{BTreeMap, HashMap, HashSet};

use cap_std::fs::Dir;
use regex::bytes::Regex;

use super::kinds::{Kind, subject};
use super::task::{Task, identifiers};
use crate::files::read_start;
use crate::path::split;

/// The weight of each kind of evidence. A file with `POINTED` or more is one the task points at.
const NAMED: f64 = 20.0;
const SUBJECT_OF_NAMED: f64 = 10.0;
const DEFINES: f64 = 8.0;
const NAME_OVERLAP: f64 = 6.0;
const IMPORTED: f64 = 5.0;
const POINTED: f64 = 5.0;
const FOLDER_OVERLAP: f64 = 1.5;
const MENTIONS: f64 = 1.0;

const SCAN_FILE_BYTES: u64 = 128 << 10;
const SCAN_TOTAL_BYTES: usize = 96 << 20;
const TERMS_PER_FILE: usize = 24;
const FILES_FOLLOWED: usize = 6;

pub(super) struct Ranked<'a> {
    pub(super) path: &'a str,
    pub(super) kind: Kind,
    pub(super) pointed: bool,
    evidence: f64,
    /// How much the file matters whatever the task.
    standing: f64,
}

pub(super) fn rank<'a>(dir: &Dir, paths: &'a [String], task: &Task) -> Vec<Ranked<'a>> {
    let mut files: Vec<Ranked> = paths.iter().map(|path| by_path(path, task)).collect();
    spread_over_folders(&mut files);
    sort(&mut files);
    weigh_content(dir, &mut files, task);
    sort(&mut files);
    weigh_neighbours(dir, &mut files, task);
    sort(&mut files);
    for file in &mut files {
        file.pointed = file.evidence >= POINTED;
    }
    files
}

fn sort(files: &mut [Ranked]) {
    files.sort_by(|a, b| (b.evidence + b.standing).total_cmp(&(a.evidence + a.standing)));
}

/// Among equals, a few files from each folder say more than all the files of one.
fn spread_over_folders(files: &mut [Ranked]) {
    for siblings in files.chunk_by_mut(|a, b| split(a.path).0 == split(b.path).0) {
        for (file, place) in siblings.iter_mut().zip(1_u32..) {
            file.standing -= 0.2 * f64::from(place).ln();
        }
    }
}

fn by_path<'a>(path: &'a str, task: &Task) -> Ranked<'a> {
    let kind = Kind::of(path);
    let depth = path.bytes().filter(|&byte| byte == b'/').count();
    let standing = match kind {
        _ if path.starts_with('.') => -1.0,
        Kind::Source | Kind::Text if depth == 0 => 2.5,
        Kind::Source => 2.0,
        Kind::Test => 1.0,
        Kind::Text => 0.5,
        Kind::Bulk => -2.0,
    };
    let evidence = match kind {
        _ if task.names_path(path) => NAMED,
        Kind::Bulk => 0.0,
        Kind::Text => FOLDER_OVERLAP * task.overlap(subject(path)),
        Kind::Source | Kind::Test => {
            NAME_OVERLAP * task.overlap(subject(path)).powi(2)
                + FOLDER_OVERLAP * task.overlap(split(split(path).0).1)
        }
    };
    Ranked { path, kind, pointed: false, evidence, standing: standing - 0.1 * depth as f64 }
}

/// Credits the files that have the task's terms. The fewer files share a term, the more it says.
fn weigh_content(dir: &Dir, files: &mut [Ranked], task: &Task) {
    let terms: Vec<&str> = task.terms.iter().map(String::as_str).collect();
    let pattern = Regex::new(&format!(r"(?-u)\b(?:{})\b", terms.join("|")));
    let Some(pattern) = pattern.ok().filter(|_| !terms.is_empty()) else {
        return;
    };
    // For each term, and whether it is defined there or only used: the files.
    let mut holders: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
    let mut scanned = 0;
    for (index, file) in
        files.iter().enumerate().filter(|(_, file)| matches!(file.kind, Kind::Source | Kind::Test))
    {
        let text = read_start(dir, file.path, SCAN_FILE_BYTES).unwrap_or_default();
        let mut found = HashSet::new();
        for hit in pattern.find_iter(&text) {
            let defined = follows_definer(&text[..hit.start()]);
            if let Ok(term) = terms.binary_search_by(|term| term.as_bytes().cmp(hit.as_bytes()))
                && (defined || found.len() < TERMS_PER_FILE)
                && found.insert((term, defined))
            {
                holders.entry((term, defined)).or_default().push(index);
            }
        }
        scanned += text.len();
        if scanned > SCAN_TOTAL_BYTES {
            break;
        }
    }
    for ((term, defined), holders) in holders {
        // `parse_header` can only be code, while `header` may be plain English.
        let is_code = terms[term].chars().skip(1).any(|c| c == '_' || c.is_ascii_uppercase());
        let weight = match (defined, is_code) {
            (true, _) => DEFINES,
            (false, true) => 4.0 * MENTIONS,
            (false, false) => MENTIONS,
        };
        for &index in &holders {
            let discount = if files[index].kind == Kind::Test { 0.5 } else { 1.0 };
            files[index].evidence += discount * weight / (holders.len() as f64).sqrt();
        }
    }
}

fn follows_definer(before: &[u8]) -> bool {
    let Some(before) = before.strip_suffix(b" ") else {
        return false;
    };
    matches!(
        before.rsplit(u8::is_ascii_whitespace).next(),
        Some(
            b"def"
                | b"class"
                | b"fn"
                | b"func"
                | b"function"
                | b"struct"
                | b"enum"
                | b"trait"
                | b"interface"
                | b"void"
        )
    )
}

/// Failing output names the tests, but the fix is in what they test and import.
fn weigh_neighbours(dir: &Dir, files: &mut [Ranked], task: &Task) {
    let mut bonus: HashMap<String, f64> = HashMap::new();
    for file in files
        .iter()
        .take(FILES_FOLLOWED)
        .filter(|file| file.kind == Kind::Test && file.evidence >= POINTED)
    {
        let text = read_start(dir, file.path, 8 << 10).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let imports = text.lines().filter(|line| {
            ["import ", "from ", "use ", "require(", "#include"]
                .iter()
                .any(|word| line.contains(word))
        });
        for name in imports.flat_map(identifiers) {
            bonus.entry(name.to_owned()).or_insert(IMPORTED);
        }
        if task.names_path(file.path) {
            bonus.insert(subject(file.path).to_owned(), SUBJECT_OF_NAMED);
        }
    }
    if bonus.is_empty() {
        return;
    }
    let mut namesakes: HashMap<&str, Vec<&mut Ranked>> = HashMap::new();
    for file in files
        .iter_mut()
        .filter(|file| file.kind == Kind::Source && bonus.contains_key(subject(file.path)))
    {
        namesakes.entry(subject(file.path)).or_default().push(file);
    }
    for (name, files) in namesakes {
        let share = bonus[name] / (files.len() as f64).sqrt();
        files.into_iter().for_each(|file| file.evidence += share);
    }
}
