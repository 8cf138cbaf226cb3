//! What can be told from the wording of a goal. Each guess errs toward asking a model.

use regex::regex;

/// Whether the tests are to pass as they stand.
pub(crate) fn asks_to_pass_tests(goal: &str) -> bool {
    let to_pass = regex!(
        r"(?i-u)\b(?:tests?|test_\w+|specs?|checks?|suite|ci|build)\b[\w ]*\b(?:pass|green|fail)|\b(?:pass|failing|failed|broken|red) (?:\w+ )?(?:tests?|test_\w+|specs?|checks?|suite|ci|build)\b"
    );
    let to_change = regex!(
        r"(?i-u)\b(?:updat|chang|rewrit|remov|delet|adjust|port|migrat|renam|outdated|wrong|stale)\w* (?:\w+ ){0,3}(?:tests?|test_\w+|specs?|checks?|suite|ci|build)\b"
    );
    to_pass.is_match(goal) && !to_change.is_match(goal)
}

/// Whether nothing is left to do once they pass.
pub(crate) fn asks_only_to_pass_tests(goal: &str) -> bool {
    asks_to_pass_tests(goal)
        && is_one_request(goal)
        && regex!(r"(?i-u)^\s*(?:please )?(?:make|get|fix|mend|repair) ").is_match(goal)
}

/// Whether a plan for it would have one task.
pub(crate) fn is_small(goal: &str) -> bool {
    let is_one_change = regex!(r"(?i-u)^\s*(?:please )?(?:fix|mend|repair|correct|rename|remove) ");
    let is_broad = regex!(r"(?i-u)\b(?:all|every|everything|each|bugs|issues|todos?)\b");
    asks_only_to_pass_tests(goal)
        || (is_one_request(goal) && is_one_change.is_match(goal) && !is_broad.is_match(goal))
}

fn is_one_request(goal: &str) -> bool {
    !regex!(r"(?i-u)[.!?;]\s|\n|\b(?:and|then|also|plus|but|after|before|without)\b")
        .is_match(goal.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_taken_for_no_less_than_it_asks() {
        // Whether it asks to pass tests, asks only that, and is small.
        for (goal, expected) in [
            ("Make the failing tests pass.", [true, true, true]),
            ("Get CI green", [true, true, true]),
            ("Fix the broken unit tests", [true, true, true]),
            ("test_parse fails; fix it", [true, false, false]),
            ("Make the tests pass and document the flag", [true, false, false]),
            ("Make the tests pass. Bump the version", [true, false, false]),
            ("Add caching so that the tests pass", [true, false, false]),
            ("Fix the password check", [false, false, true]),
            ("Fix all the bugs in TODO.md", [false, false, false]),
            ("Finish the project", [false, false, false]),
            ("Rename add to plus, update the tests, and make the tests pass", [false; 3]),
            ("Remove the outdated failing tests", [false, false, true]),
        ] {
            let found = [asks_to_pass_tests, asks_only_to_pass_tests, is_small].map(|is| is(goal));
            assert_eq!(found, expected, "{goal}");
        }
    }
}
