use cadre_workspace::FileError;

use crate::Project;

/// Whether putting `line` in place of a function's `dropped` lines is refused.
fn is_refused(path: &str, line: &str, dropped: usize) -> bool {
    let body: String = (0..dropped).map(|n| format!("    step({n})\n")).collect();
    let project = Project::of(&[(path, &format!("def f():\n{body}end()\n"))]);
    let planned =
        project.files.plan_edit(path, &format!("{body}end()"), &format!("    {line}\nend()"), None);
    matches!(planned, Err(FileError::Placeholder { .. }))
}

#[test]
fn a_comment_that_stands_in_for_code_is_refused() {
    let missed = [
        "# ... rest of the file unchanged ...",
        "// ... existing code ...",
        "/* same as before */",
        "<!-- other sections remain the same -->",
        "{/* ... */}",
        "[rest omitted]",
        "...",
        "# …",
        "-- (remaining lines omitted for brevity)",
        "// Rest of the code",
        "# ... (keep the existing validation logic)",
        "# Your existing code here",
        "function g() { /* unchanged */ }",
        "pass  # rest unchanged",
        "# (the other 38 handlers are unchanged)",
        "// add, remove and total stay the same",
        "# The rest of the functions remain exactly as they were",
    ];
    assert_eq!(
        Vec::from_iter(missed.into_iter().filter(|line| !is_refused("a.py", line, 8))),
        [""; 0]
    );
    assert!(is_refused("a.js", "// ... existing code ...", 0));
    assert!(is_refused("a.md", "<!-- other sections remain the same -->", 8));
}

#[test]
fn honest_lines_pass() {
    for (path, line, dropped) in [
        ("a.py", "# The rest of the string is left unchanged by the decoder", 8),
        ("a.py", "# Existing users keep their plan", 8),
        ("a.py", "print('... rest unchanged ...')", 8),
        ("a.py", "class Port(Protocol):\n        ...", 8),
        ("a.py", "'''\n    >>> if a:\n    ...\n    '''", 8),
        ("a.py", "...", 1),
        ("a.py", "# unchanged", 0),
        ("a.js", "...rest", 8),
        ("a.md", "The rest of the file is unchanged.", 8),
        ("a.md", "# Other sections", 8),
    ] {
        assert!(!is_refused(path, line, dropped), "{line}");
    }
    let project = Project::of(&[]);
    project.write("a.py", "# ... existing code ...\na\nb\n").unwrap();
    project.write("a.py", "# ... existing code ...\n").unwrap();
}

fn warning(path: &str, before: &str, after: &str) -> Option<String> {
    let summary = Project::of(&[(path, before)]).files.plan_write(path, after).unwrap().summary;
    summary.split_once("syntax error at ").map(|(_, place)| place.to_owned())
}

fn notebook(code: &str) -> String {
    format!(r#"{{"cells": [{{"cell_type": "code", "source": [{code:?}]}}]}}"#)
}

#[test]
fn broken_syntax_is_pointed_out() {
    for (path, before, after, place) in [
        ("a.py", "", "a = 1\ndef f(:\n    pass\n", "line 2: def f(:"),
        ("a.py", "", "a = 1\n  b = 2\n", "line 2"),
        ("a.py", "", "if a:\nb\n", "line 2"),
        ("a.py", "", "if a:\n    b\n  c\n", "line 3"),
        ("a.py", "a\n b\nc\n", "a\n b\nc\n d\n", "line 4"),
        (
            "a.py",
            "def a():\n    return (1)\n\n\ndef b():\n    pass\n",
            "def a():\n    return (1\n\n\ndef b():\n    pass\n",
            "line 2",
        ),
        ("a.js", "f(1);\n", "f(1;\n", "line 1"),
        ("a.rs", "", "fn f() {\n    let a = ;\n}\n", "line 2"),
        ("a.c", "", "int f() {\n  int a = 1\n  return a;\n}\n", "line 2"),
        ("a.json", "{}", "{\n\"a\": 1,\n}", "line 3"),
        ("tsconfig.json", "", "{\n// c\n\"a\" 1}", "line 3"),
        ("a.yaml", "", "a: 1\n---\nb: c: d\n", "line 3"),
        ("a.toml", "", "a = 1\na = 2\n", "line 2"),
        ("a.ipynb", "", "{", "line 1"),
        ("a.ipynb", "", &notebook("%time a\nif a\n  b"), "line 2 of cell 1"),
    ] {
        let found = warning(path, before, after);
        assert!(found.as_ref().is_some_and(|it| it.starts_with(place)), "{after}: {found:?}");
    }
}

#[test]
fn sound_or_already_broken_syntax_is_not() {
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (path, before, after) in [
        ("a.py", "", "a = [\n    1,\n  2]\nb = '''\n  c:\n'''\nif a: b\nd = 1 + \\\n  2\n"),
        ("a.py", "a\n b\n", "c\na\n b\n"),
        ("tsconfig.json", "", "{\n// c\n\"a\": \"//\", /* d */\n}"),
        ("a.json", "// c\n{}", "// c\n{\"a\": 1}"),
        ("a.yaml", "", "a: !Ref b\n---\nc: !!python/name:d\n"),
        ("a.yaml", "", "{{- if .a }}\nb: {{ .c }}\n{{- end }}\n"),
        ("a.yaml", "", &format!("a0: &a0 x\n{aliases}")),
        ("a.c", "", "API int CALL f(void) {\n  each(a, b) {\n    g();\n  }\n}\n"),
        ("a.ipynb", "", &notebook("!pip install a\nb = %time c\nd?")),
    ] {
        assert_eq!(warning(path, before, after), None, "{after}");
    }
}

#[test]
fn a_comment_is_judged_by_what_vanishes_beside_it() {
    let comments = [
        "k0: 9, // ... rest unchanged ...",
        "// Keep f1 through f19 as they are",
        "# (methods b and c are the same as in the original version)",
    ];
    comments.iter().for_each(|line| assert!(is_refused("a.js", line, 19), "{line}"));
    let project = Project::of(&[("a.py", "x = 1\n")]);
    project.edit("a.py", "x = 1", "# Leave all other fields unchanged\nx = 1", None).unwrap();
}
