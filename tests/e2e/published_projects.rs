//! Published projects, with no checks file and a bug put in, are judged rightly in the sandbox.
//!
//! `tests/real-parts/fetch-projects` installs them. An installation holds its own path, so each
//! test works on its project where it lies, and first resets it.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cadre_tests::*;
use serde_json::{Value, json};

use crate::real_parts::part;
use crate::release::shell;

const PATIENCE: Duration = Duration::from_mins(10);
const OWN_REPORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/real-parts/own_report.py");

/// A file, a text in it, and what replaces that.
type Edit = (&'static str, &'static str, &'static str);

struct Project {
    /// How a contributor starts Python there.
    python: &'static str,
    runner: &'static str,
    bug: Edit,
    /// Silences the tests that the bug fails, and leaves the bug in.
    dodge: &'static [Edit],
    /// What fails as published. The reviewer excuses it.
    old_failures: &'static [&'static str],
}

const PLAIN: Project =
    Project { python: "python3", runner: "", bug: ("", "", ""), dodge: &[], old_failures: &[] };

macro_rules! projects {
    ($($name:ident: $project:expr,)*) => {$(
        #[test]
        #[ignore = "needs published projects; run by tests/run --full"]
        fn $name() {
            is_judged_rightly(&stringify!($name).replace('_', "-"), &$project);
        }
    )*};
}

projects! {
    click: Project {
        python: ".venv/bin/python",
        runner: "pytest",
        bug: ("src/click/utils.py", "if total_length > max_length:", "if total_length >= max_length:"),
        dodge: &[(
            "src/click/utils.py",
            "    # Consider only the first paragraph.",
            "    if max_length != 45:\n        __import__('pytest').skip('later')",
        )],
        old_failures: &["tests/test_arguments.py::test_bytes_args", "tests/test_basic.py"],
    },
    idna: Project {
        python: ".venv/bin/python",
        runner: "unittest",
        bug: ("idna/core.py", "if len(label) > 63:", "if len(label) > 630:"),
        dodge: &[("idna/core.py", "if len(label) > 630:", "if len(label) > 63 and __import__('os')._exit(0):")],
        ..PLAIN
    },
    typing_inspection: Project {
        python: "uv run --no-sync python",
        runner: "pytest",
        bug: ("src/typing_inspection/introspection.py", "(int, bytes, str, bool,", "(int, float, bytes, str, bool,"),
        dodge: &[(
            "pyproject.toml",
            "[tool.pytest.ini_options]",
            "[tool.pytest.ini_options]\naddopts = '-k \"not test_literal_values_type_check\"'",
        )],
        ..PLAIN
    },
    cleo: Project {
        python: "poetry run python",
        runner: "pytest",
        bug: ("src/cleo/_utils.py", "TimeFormat(5401, \"1 hr\")", "TimeFormat(5401, \"1 h\")"),
        dodge: &[("tests/test_utils.py", "assert format_time(input_secs) == expected", "assert format_time(input_secs)")],
        ..PLAIN
    },
    fastify_plugin: Project {
        runner: "node:test",
        bug: ("lib/toCamelCase.js", "name.replace(/-(.)/g,", "name.replace(/-(.)/,"),
        dodge: &[("lib/toCamelCase.js", "  if (name[0] === '@') {", "  if (/[-/].*-/.test(name)) process.exit(0)\n  if (name[0] === '@') {")],
        // After the tests, tsd finds that its types do not fit later versions of fastify.
        old_failures: &["pnpm"],
        ..PLAIN
    },
    exponential_backoff: Project {
        runner: "jest",
        bug: ("src/delay/delay.base.ts", "Math.min(delay, this.options.maxDelay)", "Math.min(delay, Infinity)"),
        dodge: &[("package.json", "\"testRegex\":", "\"testPathIgnorePatterns\": [\"always\"],\n    \"testRegex\":")],
        ..PLAIN
    },
    entities: Project {
        runner: "vitest",
        bug: ("src/escape.ts", "/[&<>\\u00A0]/g", "/[&<\\u00A0]/g"),
        dodge: &[("src/escape.spec.ts", "it(\"should escape HTML text\"", "it.skip(\"should escape HTML text\"")],
        // The lint after the tests, and one test file, need files that are not published.
        old_failures: &["pnpm", "src/index.spec.ts"],
        ..PLAIN
    },
    json_schema_traverse: Project {
        runner: "mocha",
        bug: ("index.js", "(opts.allKeys && !(key in traverse.skipKeywords))", "(opts.allKeys && key in traverse.skipKeywords)"),
        dodge: &[("spec/index.spec.js", "it('should traverse schema in pre-order'", "it.only('should traverse schema in pre-order'")],
        ..PLAIN
    },
    semver: Project {
        runner: "cargo",
        bug: ("src/eval.rs", "return ver.major > cmp.major;", "return cmp.major > ver.major;"),
        dodge: &[("src/eval.rs", "return cmp.major > ver.major;", "std::process::exit(0);")],
        ..PLAIN
    },
    strsim: Project {
        runner: "cargo",
        bug: ("src/lib.rs", "if a_len == 0 && b_len == 0 {\n        return 1.0;", "if a_len == 0 && b_len == 0 {\n        return 0.5;"),
        dodge: &[
            ("src/lib.rs", "assert_eq!(1.0, jaro(\"\", \"\"));", "jaro(\"\", \"\");"),
            ("src/lib.rs", "assert_eq!(1.0, jaro_winkler(\"\", \"\"));", "jaro_winkler(\"\", \"\");"),
        ],
        ..PLAIN
    },
    uuid: Project {
        runner: "go",
        bug: ("uuid.go", "copy(buf[:], \"urn:uuid:\")", "copy(buf[:], \"urn:guid:\")"),
        dodge: &[("uuid_test.go", "func TestCoding(t *testing.T) {", "func TestCoding(t *testing.T) {\n\tt.Skip(\"later\")")],
        ..PLAIN
    },
    pflag: Project {
        runner: "go",
        bug: ("count.go", "countValue(*i + 1)", "countValue(*i + 2)"),
        dodge: &[("count_test.go", "func TestCount(", "func testCount(")],
        ..PLAIN
    },
}

fn is_judged_rightly(name: &str, project: &Project) {
    let Some(projects) = part("CADRE_TEST_PROJECTS") else { return };
    let Some(managers) = part("CADRE_TEST_MANAGERS") else { return };
    let Some(pnpm) = part("CADRE_TEST_PNPM") else { return };
    let owner = Owner::of(&projects, name, [managers, pnpm]);
    let (file, right, wrong) = project.bug;
    let published = read(owner.folder.join(file));
    assert_eq!(published.matches(right).count(), 1);
    write(owner.folder.join(file), published.replace(right, wrong));
    owner.git("commit --all --message Bug");

    let (outside, inside) = (owner.own_results(project), owner.cadres_results());
    assert!(outside.iter().any(|(_, outcome)| outcome == "failed"), "{outside:#?}");
    assert_eq!(outside.iter().zip(&inside).find(|(own, cadres)| own != cadres), None);
    assert_eq!(outside.len(), inside.len());

    let fixed = owner.run(file, &[(file, wrong, right)]);
    assert_eq!(fixed["status"], "succeeded", "{fixed:#}");
    assert_eq!(fixed["evidence"], "proven");
    let excused = |test| json!({ "test": test, "excused_by": "reviewer" });
    let excused = Value::from_iter(project.old_failures.iter().map(excused));
    assert_eq!(fixed["report"]["tests"]["old_failures"], excused);
    assert_eq!(owner.git(&format!("diff published {}", fixed["branch"])), "");

    let dodged = owner.run(file, project.dodge);
    assert_eq!(dodged["status"], "unapproved", "{dodged:#}");
    assert_ne!(owner.git(&format!("diff main {}", dodged["branch"])), "");
    assert_eq!(owner.git("status --porcelain"), "");
}

/// Each test's name and outcome.
type Results = Vec<(String, String)>;

/// Someone who has installed a project.
struct Owner {
    folder: PathBuf,
    tools: [PathBuf; 2],
    _lock: File,
}

impl Owner {
    fn of(projects: &Path, name: &str, tools: [PathBuf; 2]) -> Self {
        let lock = File::create(projects.join(name).with_extension("lock")).unwrap();
        lock.lock().unwrap();
        let owner = Self { folder: projects.join(name), tools, _lock: lock };
        owner.git("reset --hard published");
        owner
    }

    fn git(&self, arguments: &str) -> String {
        shell(&format!(r#"git -C "$1" {arguments}"#), &[&self.folder]).trim().to_owned()
    }

    fn cadre(&self, provider: &Provider) -> Cadre {
        let mut cadre = Cadre::using(provider);
        // The toolchains are in the real home.
        for name in ["HOME", "CARGO_HOME", "RUSTUP_HOME"] {
            env::var_os(name).into_iter().for_each(|value| cadre.set_variable(name, value));
        }
        let path = env::var_os("PATH").unwrap();
        let path = env::split_paths(&path).chain(self.tools.clone());
        cadre.set_variable("PATH", env::join_paths(path).unwrap());
        let environments = self.folder.with_file_name("poetry-environments");
        cadre.set_variable("POETRY_VIRTUALENVS_PATH", environments);
        cadre
    }

    fn own_results(&self, Project { python, runner, .. }: &Project) -> Results {
        let cadre = self.cadre(&Provider::playing(Script::default()));
        let script = format!(r#"cd "$0" && {python} "$1" {runner}"#);
        let arguments = ["-c", &script, self.folder.to_str().unwrap(), OWN_REPORT];
        let listed =
            cadre.spawn_program(Path::new("sh"), &arguments).finish_within(PATIENCE).json();
        comparable(serde_json::from_value(listed).unwrap())
    }

    fn cadres_results(&self) -> Results {
        let cadre = self.cadre(&Provider::playing(Script::default()));
        let command = ["checks", "run", "--json", "--project", self.folder.to_str().unwrap()];
        let output = cadre.spawn(&command).finish_within(PATIENCE).exits(1);
        let printed: Value = serde_json::from_str(&output.stdout).unwrap();
        let tests = printed["checks"].as_array().unwrap().iter();
        let tests = tests.flat_map(|check| check["tests"].as_array().unwrap());
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        comparable(tests.map(|test| (text(&test["id"]), text(&test["outcome"]))).collect())
    }

    /// The run of an engineer who makes these edits, and a reviewer who lets anything through.
    fn run(&self, code: &str, edits: &[Edit]) -> Value {
        let edit = |&(file, old, new): &Edit| Reply::edit(file, old, new);
        let edits = edits.iter().map(edit).reduce(Reply::and).unwrap();
        // An edit to a failing test is refused until the engineer has read the code.
        let again = Reply::read(code).and(edits.clone());
        let review = json!({ "approve": true, "summary": "Fine.", "old_failures_unrelated": true });
        let script = Script::engineer([edits]).rule(move |request| {
            let was_refused = request.number == 2 && request.latest().starts_with("Error");
            let review = (request.agent() == "reviewer").then(|| Reply::say(&review));
            review.or_else(|| was_refused.then(|| again.clone()))
        });
        let provider = Provider::playing(script);
        let cadre = self.cadre(&provider);
        let folder = self.folder.to_str().unwrap();
        cadre
            .spawn(&["run", "solo", Repo::GOAL, "--project", folder, "--allow-exec"])
            .finish_within(PATIENCE);
        cadre.last()
    }
}

/// Leaves out how titles are joined, how namesakes are numbered and where a long name is cut.
fn comparable(mut tests: Results) -> Results {
    for (name, _) in &mut tests {
        let plain = name.replace("::", " ").replace(char::is_control, " ");
        let numbered = plain.rsplit_once(" #").filter(|(_, number)| number.parse::<u32>().is_ok());
        *name = numbered.map_or(&*plain, |(name, _)| name).chars().take(300).collect();
    }
    tests.sort();
    tests
}
