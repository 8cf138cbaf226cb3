use std::collections::{BTreeSet, HashSet};

use crate::path::split;

const MAX_TERMS: usize = 200;

/// Words that tasks and test output use whatever they are about.
const COMMON: &str = "the and for that this with from are was not all but you can has have its when then into \
    should must make fix add use new get set out any one now see also does only them they what which will \
    test tests testing fail fails failed failing failure failures pass passes passed passing error errors \
    assert assertion assertionerror expected actual left right line file files code src lib self def class \
    return import none null true false call last most recent traceback short summary info python pytest node \
    cargo running result run warning function const let module value type name main";

/// What a task mentions.
pub(super) struct Task {
    /// Identifiers as they were written, and the subjects of test names.
    pub(super) terms: BTreeSet<String>,
    /// The lower-case parts of those.
    words: HashSet<String>,
    /// Anything shaped like a file's path.
    paths: Vec<String>,
    file_names: HashSet<String>,
}

impl Task {
    pub(super) fn read(text: &str) -> Self {
        let common: HashSet<&str> = COMMON.split(' ').collect();
        let is_telling = |term: &&str| {
            (3..=60).contains(&term.len())
                && !term.starts_with(|c: char| c.is_ascii_digit())
                && term.contains(char::is_alphabetic)
                && !common.contains(term.to_lowercase().as_str())
        };
        let mut terms = BTreeSet::new();
        for term in identifiers(text)
            .flat_map(|term| [term, term.trim_start_matches("test_")])
            .filter(is_telling)
        {
            if terms.len() < MAX_TERMS {
                terms.insert(term.to_owned());
                // A capital may only mean that a sentence starts here.
                if !term[1..].contains(char::is_uppercase) {
                    terms.insert(term.to_lowercase());
                }
            }
        }
        let words = terms
            .iter()
            .flat_map(|term| words(term))
            .filter(|word| is_telling(&word.as_str()))
            .collect();
        let paths: BTreeSet<String> = text
            .split(|c: char| !(c.is_alphanumeric() || "_-./\\".contains(c)))
            .map(|word| {
                word.replace('\\', "/").trim_end_matches('.').trim_start_matches("./").to_owned()
            })
            .filter(|word| word.contains(['.', '/']))
            .collect();
        let file_names = paths.iter().map(|path| split(path).1.to_owned()).collect();
        Self { terms, words, paths: paths.into_iter().collect(), file_names }
    }

    pub(super) fn names(&self, identifier: &str) -> bool {
        self.terms.contains(identifier)
    }

    /// Whether the task has this path, the end of it, or an absolute path that ends in it.
    pub(super) fn names_path(&self, path: &str) -> bool {
        let ends_in = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.file_names.contains(split(path).1)
            && self.paths.iter().any(|named| ends_in(named, path) || ends_in(path, named))
    }

    /// The share of the words in `name` that the task has, from 0 to 1.
    pub(super) fn overlap(&self, name: &str) -> f64 {
        let words = words(name);
        words.iter().filter(|&word| self.words.contains(word)).count() as f64
            / words.len().max(1) as f64
    }
}

pub(super) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
}

/// `parseHeaders` and `parse_header` are both `parse`, `header`.
fn words(name: &str) -> Vec<String> {
    name.as_bytes()
        .chunk_by(|a, b| {
            a.is_ascii_alphanumeric()
                && b.is_ascii_alphanumeric()
                && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        })
        .filter(|word| word[0].is_ascii_alphanumeric())
        .map(|word| {
            String::from_utf8_lossy(word.strip_suffix(b"s").unwrap_or(word)).to_ascii_lowercase()
        })
        .collect()
}
