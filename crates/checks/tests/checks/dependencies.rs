use cadre_checks::{Edit, Manifest, SetupStep, update_steps, usual_setup};
use cadre_org::Check;

use crate::Project;

const GO: &str = "module a\n\ngo 1.22\n\nrequire (\n\tb.org/b v1.0.0 // indirect\n)\n";

fn edit(path: &str, before: &str, after: &str) -> Edit {
    Manifest::at(path).unwrap().edit(Some(before).filter(|text| !text.is_empty()), after)
}

#[test]
fn only_names_and_versions_are_taken_from_an_edited_manifest() {
    let go = format!("{GO}require new.org/new v1.2.3\ntoolchain planted\nreplace c => ./planted\n");
    for (path, before, after, kept) in [
        (
            "package.json",
            r#"{"scripts": {"prepare": "own"}, "dependencies": {"old": "github:a/b"}}"#,
            r#"{"scripts": {"prepare": "planted"}, "packageManager": "planted",
                "dependencies": {"old": "github:a/b", "@a/new": "^1.2 || 2", "x": "file:planted"}}"#,
            "own",
        ),
        (
            "package.json",
            "",
            r#"{"name": "own", "bin": "planted", "dependencies": {"new": "*"}}"#,
            "own",
        ),
        (
            "pyproject.toml",
            "[build-system]\nrequires = ['own']\n[tool.uv]\nexclude-newer = 2024-01-01T00:00:00Z",
            "[build-system]\nrequires = ['planted']\n[[tool.uv.index]]\nurl = 'planted'\n\
             [project]\ndependencies = ['new[a]>=1,<2; python_version < \"3.13\"']",
            "exclude-newer = 2024-01-01T00:00:00Z",
        ),
        (
            "Cargo.toml",
            "[package]\nname = 'own'",
            "[package]\nbuild = 'planted'\n[patch.crates-io]\nnew = {git = 'planted'}\n\
             [target.'cfg(unix)'.dependencies]\nnew = {version = '1', features = ['a']}",
            "own",
        ),
        (
            "requirements-dev.txt",
            "-i own\n",
            "new==1 \\\n --hash=sha256:ab # planted\n-e ./planted\n",
            "-i own",
        ),
        ("go.mod", GO, &go, "require b.org/b v1.0.0"),
    ] {
        let Edit::Dependencies { text, needs_downloads: true } = edit(path, before, after) else {
            panic!("{after}: {:?}", edit(path, before, after))
        };
        assert!(text.contains("new") && text.contains(kept) && !text.contains("planted"), "{text}");
    }
}

#[test]
fn a_dependency_from_anywhere_but_the_registry_is_refused() {
    let npm = ["http://h/a.tgz", "user/repo", "git+ssh://h/a", "npm:a@http://h", "git@h:a"]
        .map(|source| format!(r#"{{"dependencies": {{"a": "{source}"}}}}"#));
    let others = [
        ("requirements.txt", "a @ http://h/a.whl"),
        ("requirements.txt", "--extra-index-url http://h"),
        ("requirements.txt", "a --config-settings x=y"),
        ("requirements.txt", "a-1-py3-none-any.whl"),
        ("pyproject.toml", "[dependency-groups]\ndev = ['a @ git+http://h']"),
        ("pyproject.toml", "[project]\ndependencies = ['a']\n[tool.uv.sources]\na = {url = 'h'}"),
        ("pyproject.toml", "[tool.poetry.dependencies]\na = {version = '1', source = 'h'}"),
        ("Cargo.toml", "[dependencies]\na = {git = 'h'}"),
        ("Cargo.toml", "[dependencies]\na = {version = '1', registry = 'h'}"),
        ("go.mod", "replace a.org/a => h.org/a v1.0.0"),
    ];
    for (path, after) in npm.iter().map(|it| ("package.json", it.as_str())).chain(others) {
        let before = if path == "package.json" { "{}" } else { "\n" };
        assert!(matches!(edit(path, before, after), Edit::Unsafe(_)), "{after}");
    }
}

#[test]
fn other_changes_fetch_nothing() {
    let package = r#"{"dependencies": {"a": "1", "b": "1"}}"#;
    for after in [r#"{"version": "2", "dependencies": {"b": "1", "a": "1"}}"#, "<<<<<<<"] {
        assert_eq!(edit("package.json", package, after), Edit::Irrelevant);
    }
    assert_eq!(edit("go.mod", GO, "module a\ngo 1.23\nrequire b.org/b v1.0.0"), Edit::Irrelevant);
    let removal = edit("package.json", package, "{}");
    assert!(matches!(removal, Edit::Dependencies { needs_downloads: false, .. }));
    assert_eq!(Manifest::at("tests/fixtures/a/package.json"), None);
}

fn lines(steps: &[SetupStep]) -> String {
    Vec::from_iter(steps.iter().map(SetupStep::to_string)).join("; ")
}

#[test]
fn setup_is_made_to_follow_the_manifest() {
    for (setup, manifest, lock, expected) in [
        ("npm|ci|--silent", "package.json", "package-lock.json", "npm install --silent"),
        ("sh|-c|npm ci && npm run a", "package.json", "", "sh -c npm install && npm run a"),
        ("pnpm|i|--frozen-lockfile", "package.json", "", "pnpm i --no-frozen-lockfile"),
        (
            "make|deps",
            "a/package.json",
            "package-lock.json",
            "npm install --package-lock-only; make deps",
        ),
        ("poetry|install", "pyproject.toml", "poetry.lock", "poetry lock; poetry install"),
        ("cargo|fetch|--locked", "Cargo.toml", "Cargo.lock", "cargo fetch"),
    ] {
        let step =
            SetupStep { dir: String::new(), command: setup.split('|').map(String::from).collect() };
        let steps = update_steps(&[step], &[manifest], &Project::of(&[(lock, "")]), &|_| true);
        assert_eq!(lines(&steps), expected);
    }
}

#[test]
fn the_usual_setup_follows_the_lock_file() {
    let extras = ("a/pyproject.toml", "[project.optional-dependencies]\ntest = []");
    let cases: [(&[_], _); 5] = [
        (&[("a/package.json", ""), ("a/package-lock.json", "")], "npm ci (in a)"),
        (&[("a/package.json", ""), ("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile"),
        (&[extras, ("a/uv.lock", "")], "uv sync --extra test (in a)"),
        (
            &[extras, ("a/requirements.txt", "")],
            "install -r requirements.txt -e .[test] pytest (in a)",
        ),
        (&[("a/go.mod", "")], "go mod download (in a)"),
    ];
    let check = [Check { dir: Some("a".into()), ..Check::new("a", vec!["pytest".into()]) }];
    for (files, end) in cases {
        let steps = lines(&usual_setup(&Project::of(files), &check, &[], &|_| true));
        assert!(steps.ends_with(end), "{steps}");
    }
}
