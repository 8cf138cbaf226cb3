use std::time::Duration;

use cadre_org::{
    Check, ChecksFile, Container, ContainerEngine, Runner, Setup, is_secret_name, parse_checks,
};
use proptest::prelude::*;

use crate::{assert_one_problem, seeded};

fn checks(text: &str) -> ChecksFile {
    parse_checks("checks.yaml", text.as_bytes())
        .unwrap_or_else(|problems| panic!("{problems}\nin\n{text}"))
}

#[test]
fn an_empty_file_has_no_checks() {
    for text in ["", "# none yet\n", "---\n", "checks:\n", "checks: []"] {
        assert_eq!(checks(text), ChecksFile::default());
    }
}

#[test]
fn setup_and_containers_are_read_and_written_back() {
    let image = format!("python@sha256:{}", "a".repeat(64));
    let file = checks(&format!(
        "setup: [npm, ci]
checks:
  - {{name: unit, command: [pytest, -n, 4, 3.10, no], env: [], allow_unpinned: no}}
  - {{name: boxed, command: [x], runner: Podman, image: '{image}', env: CI, memory: 2G, timeout: 600}}"
    ));
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let container = Container {
        env: words("CI"),
        memory: "2g".into(),
        ..Container::new(ContainerEngine::Podman, image)
    };
    let boxed = Check {
        timeout: Duration::from_secs(600),
        runner: Runner::Container(container),
        ..Check::new("boxed", words("x"))
    };
    let expected = ChecksFile {
        checks: vec![Check::new("unit", words("pytest -n 4 3.10 no")), boxed],
        setup: Some(Setup { command: words("npm ci"), timeout: Duration::from_secs(900) }),
        known_failures: Vec::new(),
    };
    assert_eq!(file, expected);
    assert_eq!(checks(&file.to_yaml()), expected);
}

#[test]
fn folders_reports_and_known_failures_are_read_and_written_back() {
    let file = checks(
        r"known_failures: tests/test_a.py::test_old
checks:
  - {name: api, command: [x], dir: ./services\api/, junit: 'out/**/*.xml', known_failures: [b, 'c[1]']}
  - {name: top, command: [x], dir: .}",
    );
    let api = Check {
        dir: Some("services/api".into()),
        junit: Some("out/**/*.xml".into()),
        known_failures: vec!["b".into(), "c[1]".into()],
        ..Check::new("api", vec!["x".into()])
    };
    let expected = ChecksFile {
        checks: vec![api, Check::new("top", vec!["x".into()])],
        setup: None,
        known_failures: vec!["tests/test_a.py::test_old".into()],
    };
    assert_eq!(file, expected);
    assert_eq!(checks(&file.to_yaml()), expected);
}

#[test]
fn unsafe_or_unclear_checks_are_refused() {
    let unpinned = "command: [x], runner: docker, allow_unpinned: yes";
    for (keys, expected) in [
        ("command: pytest -q", r#"no shell reads it, so write ["pytest", "-q"]"#),
        ("command: []", "names no program"),
        ("command: [{python}, -V]", "command[0]: expected text, found a mapping"),
        ("command: [x], timeout: 1801", "from 1 to 1800"),
        ("command: [x], dir: a/../..", "dir: `a/../..` is not inside the project"),
        ("command: [x], dir: /etc", "is not inside the project"),
        (r"command: [x], dir: 'C:\code'", "is not inside the project"),
        ("command: [x], junit: ~/report.xml", "junit: `~/report.xml` is not inside"),
        ("command: [x], junit: .", "expected a path such as"),
        ("command: [x], image: python", "image: only a container"),
        ("command: [x], env: [CI]", "env: only a container"),
        ("command: [x], allow_unpinned: true", "allow_unpinned: only a container"),
        ("command: [x], runner: docker", "a docker check needs an `image`"),
        ("command: [x], runner: docker, image: 'python@sha256:abc'", "not pinned"),
        (&format!("{unpinned}, image: --privileged"), "expected the name of an image"),
        (&format!("{unpinned}, image: a, env: [gh_token]"), "named like a secret"),
        (&format!("{unpinned}, image: a, env: [A=1]"), "give the name alone"),
        (&format!("{unpinned}, image: a, memory: 0g"), "a size such as 512m"),
        ("command: [x]}, {name: a, command: [y]", "the check `a` is already listed"),
    ] {
        let text = format!("checks: [{{name: a, {keys}}}]");
        assert_one_problem(&parse_checks("c", text.as_bytes()).unwrap_err().to_string(), expected);
    }
}

#[test]
fn secret_names_are_known_in_any_case() {
    assert!(
        ["GROQ_API_KEY", "npm_token", "Password", "SSH_AUTH_SOCK"].into_iter().all(is_secret_name)
    );
    assert!(!["PATH", "CI", "LANG"].into_iter().any(is_secret_name));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_argument_survives_being_written(argument in "yes|Off|~|<<|[-0-9_:.e ]{0,6}|[ -~é\n\t]{0,12}") {
        let file = ChecksFile { checks: vec![Check::new("a", vec!["é!".into(), argument])], ..ChecksFile::default() };
        prop_assert_eq!(checks(&file.to_yaml()), file);
    }
}
