use crate::Project;

#[test]
fn pages_cover_a_long_file_within_their_limit() {
    let content: String = (1..=300).map(|n| format!("línea {n}\n")).collect();
    let project = Project::of(&[("a.txt", &content)]);
    let (mut seen, mut next) = (String::new(), 1);
    while next <= 300 {
        let page = project.files.read("a.txt", Some(next), None, 500).unwrap();
        assert!(page.text.chars().count() <= 500);
        let (lines, note) = page.text.split_once('[').unwrap();
        assert!(note.starts_with(&format!("Lines {next}-{} of 300.", page.last_line)));
        seen.push_str(lines);
        next = page.last_line + 1;
    }
    assert_eq!(seen, content);
    assert_eq!(
        project.files.read("a.txt", Some(0), Some(usize::MAX), usize::MAX).unwrap().text,
        content
    );
    assert!(
        project
            .files
            .read("a.txt", Some(301), None, 500)
            .unwrap_err()
            .to_string()
            .contains("only 300 lines")
    );
}

#[test]
fn one_huge_line_is_cut_and_still_searchable() {
    let project = Project::of(&[("a.js", &format!("{}needle{0}", "é".repeat(9000)))]);
    let page = project.files.read("a.js", None, None, 400).unwrap().text;
    assert!(page.chars().count() <= 400 && page.contains("is cut"));
    assert!(project.files.search("needle", None, 400).unwrap().contains("éneedleé"));
}

#[test]
fn a_missing_path_suggests_the_nearest() {
    let project = Project::of(&[("src/shop/cart.py", ""), ("src/shop/tax.py", "")]);
    for wrong in ["cart.py", "src/shop/carts.py"] {
        let error = project.files.read(wrong, None, None, 99).unwrap_err().to_string();
        assert!(error.ends_with("Did you mean src/shop/cart.py?"), "{error}");
    }
    assert!(
        project
            .files
            .list(Some("shop"), 99)
            .unwrap_err()
            .to_string()
            .ends_with("Did you mean src/shop?")
    );
}

#[test]
fn listing_honours_ignore_files_and_summarises() {
    let project = Project::of(&[
        (".gitignore", "*.log\n/out/\n"),
        ("a/.gitignore", "!keep.log"),
        ("a/keep.log", ""),
        ("a/out/b", ""),
        ("a/c.log", ""),
        ("out/d", ""),
        ("node_modules/e", ""),
    ]);
    assert_eq!(
        project.files.list(None, 999).unwrap(),
        ".gitignore\na/.gitignore\na/keep.log\na/out/b"
    );
    assert_eq!(project.files.list(Some("a/"), 999).unwrap(), "a/.gitignore\na/keep.log\na/out/b");
    (0..50).for_each(|n| project.put(&format!("a/many/{n}.txt"), ""));
    let short = project.files.list(None, 200).unwrap();
    assert!(
        short.len() <= 200 && short.contains("a/many/ (50 files)") && short.contains("a/keep.log"),
        "{short}"
    );
}

#[test]
fn search_takes_patterns_literals_and_globs() {
    let project = Project::of(&[
        ("src/a.py", "x\n  total(a[0])\n"),
        ("b.js", "total(1)\n"),
        ("c.bin", "total\0"),
    ]);
    let search = |pattern, glob| project.files.search(pattern, glob, 999).unwrap();
    assert_eq!(search("tot.l", None), "b.js:1: total(1)\nsrc/a.py:2: total(a[0])");
    for (pattern, glob) in
        [("total(a", None), ("a[0]", None), ("total", Some("*.py")), ("total", Some("src"))]
    {
        assert_eq!(search(pattern, glob), "src/a.py:2: total(a[0])");
    }
    assert!(project.files.search("total", None, 85).unwrap().contains("more matches"));
}
