use std::collections::HashMap;

use super::plain_lines;
use crate::pattern::{Pattern, compile};

const CASES_SHOWN: usize = 2;

/// pytest's heading for one case of a test, and its line for that case in the summary.
static CASE: Pattern = Pattern::new(|| compile(r"^(_+ [^\[]+|(?:FAILED|ERROR) \S+::[^\[ ]+)\["));
static HEADING: Pattern = Pattern::new(|| compile(r"^(?:_+ .+ _+|=+ .+ =+)$"));

/// Keeps the first cases of each parametrised test that failed. The others say the same, at length.
pub fn without_like_cases(output: &str) -> String {
    let (mut seen, mut kept, mut is_left_out) = (HashMap::new(), Vec::new(), false);
    let lines = plain_lines(output);
    for line in &lines {
        let test = CASE.captures(line).and_then(|found| found.get(1));
        let count = test.map(|test| {
            *seen.entry(test.as_str().trim_start_matches('_')).and_modify(|n| *n += 1).or_insert(1)
        });
        let is_surplus = count.is_some_and(|count: usize| count > CASES_SHOWN);
        if HEADING.is_match(line) {
            is_left_out = is_surplus;
        }
        if count == Some(CASES_SHOWN + 1) {
            kept.push("[More cases of this test fail.]");
        } else if !is_left_out && !is_surplus {
            kept.push(line);
        }
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_later_cases_of_one_test_go() {
        let names = ["test_a[1]", "test_a[2]", "test_a[3]", "test_a[4]", "test_b[1]", "test_c"];
        let details = names.map(|name| format!("____ {name} ____\nE  about {name}\n")).concat();
        let summary = names.map(|name| format!("FAILED t.py::{name} - no\n")).concat();
        let kept = without_like_cases(&format!("{details}==== summary ====\n{summary}6 failed"));
        assert_eq!(names.map(|name| kept.matches(name).count()), [3, 3, 0, 0, 3, 3]);
        assert!(kept.contains("More cases") && kept.ends_with("6 failed"));
    }
}
