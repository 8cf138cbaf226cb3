use cadre_workspace::{FileError, holds_patch};
use proptest::prelude::*;

use crate::{Project, seeded};

const FILE: &str = "def a():\n    return 1\n\n\ndef b():\n    return 1\n";

/// Applies a patch, and checks that it is refused the second time.
fn apply_once(project: &Project, patch: &str) {
    assert!(holds_patch(patch), "{patch}");
    let planned = project.files.plan_patch(patch, Some("m.py"));
    assert!(planned.is_ok(), "{patch}\n{planned:?}");
    project.apply(&planned.unwrap());
    let again = project.files.plan_patch(patch, Some("m.py"));
    assert!(matches!(again, Err(FileError::AlreadyApplied { .. })), "{patch}\n{again:?}");
}

#[test]
fn every_form_makes_the_same_change_once() {
    for patch in [
        "*** Begin Patch\n*** Update File: m.py\n@@ def b():\n-    return 1\n+    return 2\n*** End Patch\n*** End Patch",
        "*** Begin Patch\n*** Update File: m.py\n@@\n-    return 1\n+    return 2\n*** End of File",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: m.py\n\n\ndef b():\n-    return 1\n+    return 2\n*** End Patch\nEOF",
        "*** Begin Patch\\n*** Update File: m.py\\n@@ def b\\n-  return 1\\n+  return 2\\n*** End Patch",
        "diff --git a/m.py b/m.py\nindex 1..2 100644\n--- a/m.py\n+++ b/m.py\n@@ -6 +6 @@\n-    return 1\n+    return 2\n",
        "Here:\n```diff\n--- m.py\n+++ m.py\n@@ -40,9 +40,2 @@\n def b():\n-    return 1\n+    return 2\n```\n- done",
        "@@ ... @@\n def b():\n-    return 1\n+    return 2\n\nThat is all:\n- fixed b",
        "1. Do:\n   ```diff\n   @@\n    def b():\n   -    return 1\n   +    return 2\n   ```",
        "**m.py**\n```python\n<<<<<<< SEARCH\ndef b():\n    return 1\n=======\ndef b():\n    return 2\n>>>>>>> REPLACE\n```",
    ] {
        for ending in ["\n", "\r\n"] {
            let project = Project::of(&[("m.py", &FILE.replace('\n', ending))]);
            apply_once(&project, patch);
            assert_eq!(
                project.get("m.py"),
                "def a():\n    return 1\n\n\ndef b():\n    return 2\n".replace('\n', ending),
                "{patch}"
            );
        }
    }
}

#[test]
fn insertions_and_deletions_happen_once() {
    let inserted = FILE.replace("b():\n", "b():\n    c()\n");
    for (patch, result) in [
        ("@@\n def b():\n+    c()", inserted.clone()),
        ("@@ def b():\n+    c()", inserted.clone()),
        ("@@ -5,0 +6 @@\n+    c()", inserted.clone()),
        ("<<<<<<< SEARCH\ndef b():\n=======\ndef b():\n    c()\n>>>>>>> REPLACE", inserted),
        ("@@\n+c()", format!("{FILE}c()\n")),
        ("@@\n def b():\n-    return 1", FILE[..FILE.len() - 13].to_owned()),
        ("@@ def a():\n-    return 1\n+    return 2", FILE.replacen('1', "2", 1)),
        (
            "@@ -6 +6 @@\n-    return 1\n+    return 1\n\\ No newline at end of file",
            FILE.trim_end().to_owned(),
        ),
    ] {
        let project = Project::of(&[("m.py", FILE)]);
        apply_once(&project, patch);
        assert_eq!(project.get("m.py"), result, "{patch}");
    }
}

#[test]
fn files_are_added_moved_and_deleted() {
    for patch in [
        "*** Begin Patch\n*** Add File: n/é\n+x\n*** Delete File: gone\n*** Update File: old\n*** Move to: new\n@@\n-a\n+b\n*** End Patch",
        "diff --git \"a/n/\\303\\251\" \"b/n/\\303\\251\"\nnew file mode 100644\n--- /dev/null\n+++ \"b/n/\\303\\251\"\n@@ -0,0 +1 @@\n+x\n\
         diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-g\n\
         diff --git a/old b/new\nsimilarity index 50%\nrename from old\nrename to new\n--- a/old\n+++ b/new\n@@ -1 +1 @@\n-a\n+b\n",
    ] {
        let project = Project::of(&[("gone", "g\n"), ("old", "a\n")]);
        apply_once(&project, patch);
        assert_eq!(project.files.list(None, 99).unwrap(), "n/é\nnew");
        assert_eq!([project.get("n/é"), project.get("new")], ["x\n", "b\n"]);
    }
}

#[test]
fn a_doubtful_patch_is_refused_whole() {
    let project = Project::of(&[("m.py", FILE)]);
    for (patch, cause) in [
        ("m.py\n@@\n-    return 1\n+    return 2", "matches 2 places"),
        ("m.py\n@@ -90 +90 @@\n-    return 1\n+    return 2", "matches 2 places"),
        (
            "*** Add File: n\n+x\n*** Update File: m.py\n def b():\n-    return 7\n+    return 2",
            "lines 4-6:",
        ),
        ("m.py\n@@\n def b():\n-    return 11", "does not match"),
        ("m.py\n@@\n-def b\n+def c", "does not match"),
        ("m.py\n@@\n def b():\n-    return 1\n+    # ... existing code ...", "real code"),
        ("@@\n-a\n+b", "names no file"),
        ("m.py\n<<<<<<< SEARCH\na\n=======\nb", "REPLACE line"),
        ("*** Add File: .cadre/a\n+x", "read-only"),
    ] {
        let error = project.files.plan_patch(patch, None).unwrap_err().to_string();
        assert!(error.contains(cause), "{patch}: {error}");
    }
    assert!(!holds_patch("Done:\n- one\n+ two\n---\nI use *** Begin Patch and @@."));
}

#[test]
fn any_diff_that_we_print_applies() {
    let project = Project::of(&[]);
    let text = || {
        let line = prop::sample::select(&["a\n", "b\n", "  a\n", "\n", "- c\n", "-- d\n", "é\n"]);
        (prop::collection::vec(line, 1..25), any::<bool>())
            .prop_map(|(lines, open)| lines.concat() + if open { "z" } else { "" })
    };
    proptest!(seeded(400), |(before in text(), after in text())| {
        project.put("a", &before);
        let change = project.files.plan_write("a", &after).unwrap();
        let diff = project.files.diff(&change);
        match project.files.plan_patch(&diff, None) {
            Ok(changes) => prop_assert_eq!(&changes[0].after, &change.after, "{}", diff),
            Err(error) => prop_assert!(diff.is_empty() || matches!(error, FileError::AlreadyApplied { .. }), "{diff}{error}"),
        }
    });
}

#[test]
fn any_text_is_refused_or_gives_real_changes() {
    let project = Project::of(&[("m.py", FILE), ("e", "")]);
    let lines = "@@|@@ def b():|@@ -0,0 +1 @@|@@ -18446744073709551615 +1 @@|*** Begin Patch|*** End Patch|*** Add File: e|\
        *** Update File: e|*** Move to: é|*** End of File|--- a/m.py|+++ b/m.py|diff --git é|-    return 1|-|+|+é| def a():||\
        \\ No|```|<<<<<<< SEARCH|=======|>>>>>>> REPLACE|é|-def  b():";
    let line = prop::sample::select(Vec::from_iter(lines.split('|')));
    proptest!(seeded(3000), |(lines in prop::collection::vec(line, 0..9))| {
        let changes = project.files.plan_patch(&lines.join("\n"), Some("m.py")).unwrap_or_default();
        prop_assert!(changes.iter().all(|change| change.before != change.after));
    });
}

#[test]
fn a_hunk_lands_under_its_anchor_or_not_at_all() {
    let patched = |file: &str, hunks: &str| {
        let project = Project::of(&[("m.py", file)]);
        let patch = format!("*** Begin Patch\n*** Update File: m.py\n{hunks}*** End Patch");
        project.apply(&project.files.plan_patch(&patch, None).ok()?);
        Some(project.get("m.py"))
    };
    let change = "-    return 1\n+    return 2\n";
    let three = "def a():\n    return 1\ndef b():\n    x = 0\ndef c():\n    return 1\n";
    let backwards = format!("@@ def b():\n-    x = 0\n+    x = 5\n@@ def a():\n{change}");
    assert_eq!(patched(three, &backwards).unwrap(), three.replacen('1', "2", 1).replace('0', "5"));

    let method = "def a():\n    return 1\nclass K:\n    def b(self):\n        return 1\n";
    let deeper = patched(method, &format!("@@ def b(self):\n{change}"));
    assert_eq!(deeper.unwrap(), method.replace("        return 1", "        return 2"));
    assert_eq!(
        patched("def a():\n    return 1\ndef b():\n    pass\n", &format!("@@ def b():\n{change}")),
        None
    );
}

#[test]
fn a_misquoted_block_is_not_taken_for_one_that_is_done() {
    let project =
        Project::of(&[("m.py", "def a(v):\n    return v.name\ndef b():\n    return None\n")]);
    let patch = "m.py\n<<<<<<< SEARCH\n    return v.nam\n=======\n    return None\n>>>>>>> REPLACE";
    assert!(matches!(project.files.plan_patch(patch, None), Err(FileError::HunkNoMatch { .. })));
}
