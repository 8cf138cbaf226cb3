use cadre_org::MAX_FILE_BYTES;

use crate::{TEAM, assert_one_problem, org, problems};

#[test]
fn a_file_past_the_size_limit_is_refused() {
    assert_one_problem(&problems(&"#".repeat(MAX_FILE_BYTES + 1)), "larger than 1 MiB");
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    let nested = |lists: usize| {
        format!("{TEAM}workflow: {}{{approval: A}}{}", "[".repeat(lists), "]".repeat(lists))
    };
    assert_eq!(org(&nested(62)).workflow.walk().count(), 63);
    assert_one_problem(&problems(&nested(63)), "nested more than 64 deep");
    assert_one_problem(&problems(&"[".repeat(MAX_FILE_BYTES)), "nested more than 64 deep");
}

#[test]
fn aliases_count_as_all_that_they_repeat() {
    let tower = |width: usize, height: usize| -> String {
        let level = |n: usize| format!("- &a{n} [{}]\n", format!("*a{},", n - 1).repeat(width));
        std::iter::once("- &a0 x\n".to_owned()).chain((1..height).map(level)).collect()
    };
    assert_one_problem(&problems(&tower(9, 12)), "more than 100000 values");
    assert_one_problem(&problems(&tower(1500, 3)), "more than 100000 values");
    assert_one_problem(&problems(&tower(1, 100)), "nested more than 64 deep");
    let long_text = format!("- &a {}\n- [{}]", "x".repeat(10_000), "*a,".repeat(500));
    assert_one_problem(&problems(&long_text), "more than 4 MiB");
}

#[test]
fn the_list_of_problems_is_capped() {
    let listed = problems(&(0..500).map(|n| format!("key{n}: 1\n")).collect::<String>());
    assert_eq!(listed.lines().count(), 101);
    assert!(listed.ends_with("only the first 100 problems are listed"));
}
