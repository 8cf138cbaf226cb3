//! The shapes of names, and what a misspelt one was meant to be.

use std::collections::BTreeMap;

use super::field::Field;
use crate::problem::{excerpt, quoted};

/// The ids of one kind that a file defines, each with its line.
pub(super) struct Defined {
    what: &'static str,
    lines: BTreeMap<String, usize>,
}

impl Defined {
    pub(super) fn new(what: &'static str) -> Self {
        Self { what, lines: BTreeMap::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds the id that `read` finds in `field`, and reports a second use of it.
    pub(super) fn define<'a>(
        &mut self,
        field: &Field<'a>,
        read: fn(&Field<'a>) -> Option<String>,
    ) -> Option<String> {
        let id = read(field)?;
        if let Some(line) = self.lines.get(&id) {
            let message =
                format!("the {} {} is already listed on line {line}", self.what, quoted(&id));
            field.complain(message, "rename or remove one of them");
        } else {
            self.lines.insert(id.clone(), field.node.at.line);
        }
        Some(id)
    }

    /// Reports at `field` if `id` is not defined.
    pub(super) fn require(&self, id: &str, field: &Field<'_>) {
        if !self.lines.contains_key(id) {
            field.unknown(self.what, id, self.lines.keys().map(String::as_str));
        }
    }

    /// Reads `field` as the use of an id.
    pub(super) fn refer(&self, field: &Field<'_>) -> Option<String> {
        field.name().inspect(|id| self.require(id, field))
    }
}

pub(super) fn is_slug(text: &str) -> bool {
    text.len() <= 32
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The known name that `name` most likely misspells: at most one edit in three characters away.
pub(super) fn closest<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    // A file with thousands of ids must still be refused quickly.
    const MAX_COMPARED: usize = 200;
    let name = excerpt(name).to_lowercase();
    let allowed = (name.len() / 3).max(1);
    known
        .take(MAX_COMPARED)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "did you mean", or else the choices.
pub(super) fn suggest<'k>(
    name: &str,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Option<String> {
    const MAX_LISTED: usize = 20;
    if let Some(meant) = closest(name, known.clone()) {
        return Some(format!("did you mean {}?", quoted(meant)));
    }
    let choices: Vec<String> = known.take(MAX_LISTED + 1).map(excerpt).collect();
    (1..=MAX_LISTED).contains(&choices.len()).then(|| format!("use one of: {}", choices.join(", ")))
}
