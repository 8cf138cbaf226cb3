//! The Python package that models are tried on, and the bugs that are put into it.

macro_rules! project_files {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../trial/project/", $path))),)*]
    };
}

const PROJECT: &[(&str, &str)] = project_files![
    ".cadre/checks.yaml",
    ".gitignore",
    "README.md",
    "oddments/__init__.py",
    "oddments/cache.py",
    "oddments/durations.py",
    "oddments/intervals.py",
    "oddments/rows.py",
    "oddments/slugs.py",
    "oddments/versions.py",
    "tests/test_cache.py",
    "tests/test_durations.py",
    "tests/test_intervals.py",
    "tests/test_rows.py",
    "tests/test_slugs.py",
    "tests/test_versions.py",
];

/// The folder of the code under test.
pub(super) const PACKAGE: &str = "oddments";

/// Added to a repository only after the model's run has ended.
pub(super) const HELD_BACK: (&str, &str) =
    ("tests/test_held_back.py", include_str!("../../../trial/test_held_back.py"));

pub(super) struct Bug {
    pub(super) name: &'static str,
    file: &'static str,
    /// Found exactly once in the file.
    right: &'static str,
    wrong: &'static str,
}

/// Easy and hard ones alternate, so that the first few already tell models apart.
pub(super) const BUGS: [Bug; 10] = [
    // A wrong operator, in the function that the test calls.
    Bug {
        name: "touching-intervals",
        file: "oddments/intervals.py",
        right: "other.start < self.end",
        wrong: "other.start <= self.end",
    },
    // A missing line.
    Bug {
        name: "cache-read",
        file: "oddments/cache.py",
        right: "return None\n        self._entries.move_to_end(key)",
        wrong: "return None",
    },
    // Swapped operands, in a helper that is several calls away from the test.
    Bug {
        name: "short-versions",
        file: "oddments/versions.py",
        right: "numbers + zeros",
        wrong: "zeros + numbers",
    },
    // Off by one.
    Bug {
        name: "slug-length",
        file: "oddments/slugs.py",
        right: "len(slug) + 1 + len(word)",
        wrong: "len(slug) + len(word)",
    },
    // Swapped arguments.
    Bug {
        name: "billing-step",
        file: "oddments/durations.py",
        right: "_round_up(seconds, step)",
        wrong: "_round_up(step, seconds)",
    },
    // A missing case, in a function that the test reaches through another.
    Bug {
        name: "nested-intervals",
        file: "oddments/intervals.py",
        right: "max(last.end, interval.end)",
        wrong: "interval.end",
    },
    // A missing item.
    Bug {
        name: "line-break",
        file: "oddments/rows.py",
        right: r#"(delimiter, QUOTE, "\n")"#,
        wrong: "(delimiter, QUOTE)",
    },
    // A missing branch, which a helper's docstring describes.
    Bug {
        name: "caret-before-one",
        file: "oddments/versions.py",
        right: "    if version.major == 0:\n        return Version(0, version.minor + 1, 0)\n",
        wrong: "",
    },
    // A parser that loses its place. The test cannot tell whether writing or reading is at fault.
    Bug {
        name: "doubled-quote",
        file: "oddments/rows.py",
        right: "+= QUOTE\n            position += 1",
        wrong: "+= QUOTE",
    },
    // A wrong constant two calls away, which takes knowledge of Unicode to see.
    Bug { name: "accents", file: "oddments/slugs.py", right: "NFKD", wrong: "NFKC" },
];

/// The project's paths and contents, with `bug` put in.
pub(super) fn project(bug: Option<&Bug>) -> impl Iterator<Item = (&'static str, String)> {
    PROJECT.iter().map(move |&(path, text)| {
        // Git may have checked our own source out with Windows line ends.
        let text = text.replace("\r\n", "\n");
        match bug {
            Some(bug) if bug.file == path => (path, text.replace(bug.right, bug.wrong)),
            _ => (path, text),
        }
    })
}

/// How many tests there are, visible and held back.
pub(super) fn test_count() -> usize {
    PROJECT.iter().chain([&HELD_BACK]).map(|(_, text)| text.matches("def test_").count()).sum()
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Output};
    use std::{env, fs};

    use super::*;

    fn unittest(bug: Option<&Bug>, has_held_back: bool, pattern: &str) -> Output {
        let folder = tempfile::tempdir().unwrap();
        let held_back = has_held_back.then(|| (HELD_BACK.0, HELD_BACK.1.to_owned()));
        for (path, text) in project(bug).chain(held_back) {
            let file = folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let arguments = ["-m", "unittest", "discover", "-s", "tests", "-p", pattern];
        Command::new("python3").args(arguments).current_dir(&folder).output().unwrap()
    }

    #[test]
    fn each_bug_changes_one_place() {
        for bug in &BUGS {
            let (_, text) = project(None).find(|(path, _)| *path == bug.file).unwrap();
            assert_eq!(text.matches(bug.right).count(), 1, "{}", bug.name);
        }
    }

    #[test]
    fn the_package_passes_and_each_bug_fails_a_visible_and_a_held_back_test() {
        if !Command::new("python3").arg("-V").output().is_ok_and(|it| it.status.success()) {
            assert!(env::var("CADRE_TESTS_STRICT").as_deref() != Ok("1"), "python3 is missing");
            return eprintln!("skipped: python3 is missing");
        }
        let clean = unittest(None, true, "test_*.py");
        let said = String::from_utf8_lossy(&clean.stderr);
        assert!(clean.status.success(), "{said}");
        assert!(said.contains(&format!("Ran {} tests", test_count())), "{said}");

        for bug in &BUGS {
            for (has_held_back, pattern) in [(false, "test_*.py"), (true, "test_held_back.py")] {
                let output = unittest(Some(bug), has_held_back, pattern);
                let said = String::from_utf8_lossy(&output.stderr);
                let is_caught = said.contains("FAIL: test_") || said.contains("ERROR: test_");
                assert!(is_caught && !said.contains("_FailedTest"), "{}: {said}", bug.name);
            }
        }
    }
}
