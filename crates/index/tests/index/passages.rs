use cadre_index::{Clues, layout, rank};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Project;

#[test]
fn a_huge_function_gives_its_best_part() {
    let steps = (1..900).map(|n| format!("    step({})\n", if n == 500 { "voucher" } else { "x" }));
    let project = Project::of(&[("a.py", &format!("def run():\n{}", String::from_iter(steps)))]);
    let part = &project.rank("the voucher is lost").likely(600)[0];
    assert!(part.text.contains("voucher") && part.symbol == "run", "{part:?}");
}

#[test]
fn neighbours_are_laid_out_as_one() {
    let source = "def tax_a():\n    pass\n\ndef tax_b():\n    pass\n";
    let ranking = Project::of(&[("a.py", source)]).rank("tax_b");
    assert_eq!(layout(ranking.excerpts(999)), format!("[a.py, whole]\n{}", source.trim_end()));
}

#[test]
fn other_encodings_and_scripts_are_found() {
    let project = Project::of(&[("zh.md", "订单的总价\n"), ("other.md", "用户\n")]);
    project.put("latin.py", b"# coding: latin-1\r\n\r\ndef gr\xf6\xdfe():\r\n    pass\r\n");
    let wide = "\u{feff}int voucher;\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.put("wide.c", Vec::from_iter(wide));
    for (task, text) in [
        ("Größe", "def größe():\n    pass\n"),
        ("voucher", "int voucher;\n"),
        ("总价错了", "订单的总价\n"),
    ] {
        assert_eq!(project.rank(task).likely(999)[0].text, text);
    }
}

#[test]
fn hidden_files_and_secrets_never_get_in() {
    let token = format!("ghp_{}", "r8Wd3Hn6Vc1Y".repeat(3));
    let project = Project::of(&[
        ("login.py", &format!("def login():\n    return '{token}'\n")),
        (".env", "LOGIN_PASSWORD=swordfish42\n"),
        ("id_rsa", "login swordfish42\n"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("id_rsa", project.folder.path().join("link.txt")).unwrap();
    let shown = layout(project.rank("login password in .env, id_rsa, link.txt").excerpts(9999));
    assert!(
        shown.contains("def login") && !shown.contains("r8Wd") && !shown.contains("sword"),
        "{shown}"
    );
    // Or a search would confirm a guess.
    for guess in [&token, "swordfish42"] {
        assert_eq!(project.rank(guess).excerpts(9999), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn excerpts_are_the_lines_that_they_claim_and_keep_to_the_budget(
        source in "(def a\\(\\):|class É:|fn b\\(\\) \\{|\\}|\"\"\"|# |    |\r?\n|\n|x_Y|日| ){0,400}",
        task in "(a\\.py|a\\.rs|a\\.md|:[0-9]{1,22}|::|\\.|/|\\\\| in |\n|x_Y|É|\\PC){0,30}",
        budget in 0_usize..3000,
    ) {
        let project = Project::of(&[("a.py", &source), ("a.rs", &source), ("a.md", &source)]);
        let ranking = rank(&project.files, Clues { failure: &task, ..Clues::of(&task) }, None);
        let (excerpts, lines) = (ranking.excerpts(budget), Vec::from_iter(source.lines()));
        prop_assert!(excerpts.iter().map(|it| it.text.len() - 1).sum::<usize>() <= budget);
        for excerpt in cadre_index::Excerpt::joined(excerpts) {
            prop_assert_eq!(Vec::from_iter(excerpt.text.lines()), &lines[excerpt.first_line - 1..excerpt.last_line]);
        }
        prop_assert!(ranking.map(budget).chars().count() <= budget);
    }
}
