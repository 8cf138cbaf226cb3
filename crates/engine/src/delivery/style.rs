//! The form that a repository's commit subjects take, and a new subject in that form.

use regex::{Regex, regex};

#[derive(Clone, Copy, PartialEq)]
enum Prefix {
    /// `fix(parser): `
    Conventional,
    /// `BUG: `
    Tag,
    /// `parser: `
    Area,
    /// `[parser] `
    Bracket,
}

impl Prefix {
    const ALL: [Self; 4] = [Self::Conventional, Self::Tag, Self::Area, Self::Bracket];

    /// Its first group is the area, if it names one.
    fn pattern(self) -> &'static Regex {
        match self {
            Self::Conventional => regex!(
                r"(?-u)^(?:feat|fix|docs|style|refactor|perf|tests?|build|ci|chore|revert)(?:\(([\w ./,-]+)\))?!?: "
            ),
            Self::Tag => {
                regex!(r"(?-u)^(?:BUG|ENH|DOC|TST|MAINT|MNT|API|BLD|CI|DEP|REL|PERF|STY|TYP): ")
            }
            Self::Area => regex!(r"(?-u)^([a-z][\w./-]*): "),
            Self::Bracket => regex!(r"(?-u)^\[([A-Za-z][A-Za-z_./-]*)\] "),
        }
    }
}

/// The kind of a change, by its name in Conventional Commits and by its tag.
fn kind(summary: &str, paths: &[&str]) -> [&'static str; 2] {
    let all = |is: fn(&str) -> bool| !paths.is_empty() && paths.iter().all(|path| is(path));
    if all(cadre_workspace::is_test_file) {
        ["test", "TST"]
    } else if all(|path| path.ends_with(".md") || path.ends_with(".rst")) {
        ["docs", "DOC"]
    } else if regex!(r"(?i-u)^(?:add|allow|build|create|implement|introduce|support|write)\b")
        .is_match(summary)
    {
        ["feat", "ENH"]
    } else if regex!(r"(?i-u)^(?:clean|extract|merge|move|refactor|rename|simplify|split)\b")
        .is_match(summary)
    {
        ["refactor", "MAINT"]
    } else {
        ["fix", "BUG"]
    }
}

/// `summary` as most of the `recent` subjects would put it, for a change to `paths`.
pub(super) fn subject(summary: &str, paths: &[&str], recent: &[String]) -> String {
    let is_usual = |holds: &dyn Fn(&str) -> bool| {
        2 * recent.iter().filter(|it| holds(it)).count() > recent.len()
    };
    let prefix =
        Prefix::ALL.into_iter().find(|it| is_usual(&|subject| it.pattern().is_match(subject)));
    if prefix.is_some_and(|it| it.pattern().is_match(summary)) {
        return summary.to_owned();
    }
    let starts_small = |subject: &str| {
        let start = prefix.and_then(|it| it.pattern().find(subject)).map_or(0, |found| found.end());
        subject[start..].starts_with(char::is_lowercase)
    };
    let ([conventional, tag], mut words) = (kind(summary, paths), summary.to_owned());
    if prefix == Some(Prefix::Conventional) && conventional == "fix" {
        words = regex!(r"(?i-u)^fix ").replace(&words, "Correct ").into_owned();
    }
    // A first word such as `parse_date` or `JWT` is a name, and keeps its case.
    if regex!(r"(?-u)^[A-Za-z][a-z]* ").is_match(&words) {
        match is_usual(&starts_small) {
            true => words[..1].make_ascii_lowercase(),
            false => words[..1].make_ascii_uppercase(),
        }
    }
    if is_usual(&|subject| subject.ends_with('.')) && !words.ends_with('…') {
        words.push('.');
    }
    let Some(prefix) = prefix else { return words };
    let known =
        recent.iter().filter_map(|it| Some(prefix.pattern().captures(it)?.get(1)?.as_str()));
    let area = known.filter(|area| is_in(area, paths)).max_by_key(|area| area.len());
    match (prefix, area, paths.first().map(|path| area_of(path))) {
        (Prefix::Conventional, Some(area), _) => format!("{conventional}({area}): {words}"),
        (Prefix::Conventional, None, _) => format!("{conventional}: {words}"),
        (Prefix::Tag, ..) => format!("{tag}: {words}"),
        (Prefix::Area, Some(area), _) | (Prefix::Area, _, Some(area)) => format!("{area}: {words}"),
        (Prefix::Bracket, Some(area), _) | (Prefix::Bracket, _, Some(area)) => {
            format!("[{area}] {words}")
        }
        (_, None, None) => words,
    }
}

/// Whether `area` names a folder or a file among `paths`.
fn is_in(area: &str, paths: &[&str]) -> bool {
    paths.iter().any(|path| {
        ["/", "."].iter().any(|end| format!("/{path}").contains(&format!("/{area}{end}")))
    })
}

/// A file's folder or, where that says nothing, its own name.
fn area_of(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let folder = parts.find(|folder| !matches!(*folder, "src" | "lib"));
    folder.or(name.split('.').find(|part| !part.is_empty())).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_takes_the_form_of_most_before_it() {
        let cases: [(&[&str], &str, &str); 11] = [
            (&[], "fix the parser", "Fix the parser"),
            (&["add dates", "drop py2", "Merge it"], "Fix the parser", "fix the parser"),
            (&["Added dates.", "Dropped py2."], "Fix the parser", "Fix the parser."),
            (&["feat: add dates", "chore: bump"], "Fix the parser", "fix: correct the parser"),
            (&["feat(dates): add", "fix(cli): quote"], "Add weeks", "feat(dates): add weeks"),
            (&["feat: add dates"], "perf: cache it", "perf: cache it"),
            (&["ENH: Add dates", "DOC: Say so"], "Fix the parser", "BUG: Fix the parser"),
            (&["net/http: close it", "cli: quote"], "Fix the parser", "dates: fix the parser"),
            (&["[cli] Quote it", "[parse] Speed up"], "Fix the parser", "[parse] Fix the parser"),
            (&["add dates"], "JWT expiry is ignored", "JWT expiry is ignored"),
            (
                &["Add dates", "cli: quote"],
                "parse_date drops the zone",
                "parse_date drops the zone",
            ),
        ];
        for (recent, summary, expected) in cases {
            let recent = Vec::from_iter(recent.iter().map(|it| it.to_string()));
            assert_eq!(subject(summary, &["src/dates/parse.py"], &recent), expected);
        }
    }
}
