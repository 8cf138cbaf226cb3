//! Runs that add a dependency, with the real npm and a registry on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cadre_tests::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::orgs::ONE_TRY;

const OLD: &str = r#""dependencies": {"#;

/// Serves `product` and `sum`, whose install scripts each leave a file named `built`.
struct Registry {
    server: Child,
    url: String,
    _files: TempDir,
}

impl Registry {
    fn start() -> Option<Self> {
        if Command::new("npm").arg("--version").output().is_err() {
            skip("npm is missing");
            return None;
        }
        let files = TempDir::new().unwrap();
        let mut server = Command::new("python3")
            .args(["-u", "-m", "http.server", "0", "--bind", "127.0.0.1"])
            .current_dir(&files)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let greeting =
            BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = greeting.split(['(', ')']).nth(1).unwrap().to_owned();
        for (name, operator) in [("product", '*'), ("sum", '+')] {
            let file = |path: &str| files.path().join(path);
            let mut package = json!({ "name": name, "version": "1.0.0", "scripts": { "install": "touch built" } });
            write(file("package/package.json"), package.to_string());
            write(file("package/index.js"), format!("module.exports = (a, b) => a {operator} b;"));
            let archive = format!("{name}.tgz");
            Command::new("tar")
                .args(["czf", &archive, "package"])
                .current_dir(&files)
                .status()
                .unwrap();
            package["dist"] = json!({ "tarball": format!("{url}{archive}") });
            let listing = json!({ "name": name, "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": package } });
            write(file(name), listing.to_string());
        }
        Some(Self { server, url, _files: files })
    }

    /// A project that uses `sum` where it should use `product`. It is not installed.
    fn project(&self, setup: Value) -> Repo {
        let test = "const assert = require('assert'), fs = require('fs');\n\
                    assert.equal(require('./area')(3, 5), 15);\n\
                    assert(!fs.existsSync('node_modules/product/built'));\n";
        let checks = json!({ "setup": setup, "checks": [{ "name": "tests", "command": ["node", "check.js"] }] });
        Repo::with(&[
            ("package.json", &format!(r#"{{"name": "shapes", {OLD}"sum": "1"}}}}"#)),
            ("area.js", "module.exports = require('sum');\n"),
            ("check.js", test),
            (".npmrc", &format!("registry={}\naudit=false\nupdate-notifier=false\n", self.url)),
            (".gitignore", "node_modules\n"),
            (".cadre/checks.yaml", &checks.to_string()),
        ])
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

fn add(dependency: &str) -> Reply {
    Reply::edit("package.json", OLD, &format!("{OLD}{dependency}, "))
}

fn use_product() -> Reply {
    Reply::edit("area.js", "sum", "product")
}

fn playing(replies: impl IntoIterator<Item = Reply>) -> (Provider, Cadre) {
    let provider = Provider::playing(Script::engineer(replies));
    let cadre = Cadre::using(&provider);
    cadre.add_org("one-try", ONE_TRY);
    (provider, cadre)
}

fn install(cadre: &Cadre, repo: &Repo) {
    cadre.spawn_program("npm".as_ref(), &["install", "--prefix", repo.path()]).finish().succeeds();
    repo.commit(&[]);
}

#[test]
fn a_dependency_is_fetched_and_locked_and_nothing_else_of_the_agents_gets_the_network() {
    let Some(registry) = Registry::start() else { return };
    let marks = TempDir::new().unwrap();
    let script = json!({ "postinstall": format!("touch {}/ran", marks.path().display()) });
    let changes = add(r#""product": "^1.0.0""#)
        .and(Reply::edit("package.json", r#""name""#, &format!(r#""scripts": {script}, "name""#)))
        .and(Reply::write(".npmrc", &format!("registry={}elsewhere/\n", registry.url)))
        .and(use_product());
    let ((_provider, cadre), repo) = (playing([changes]), registry.project(json!(["npm", "ci"])));
    install(&cadre, &repo);

    cadre.job("one-try", &repo, &[]).succeeds();

    assert_has!(repo.show(&cadre.branch(), "package-lock.json"), "product.tgz");
    assert_eq!(files_under(&marks), Vec::<std::path::PathBuf>::new());
    assert!(!repo.file("node_modules/product").exists());
    cadre.ctl(&["discard", "last"]).succeeds();
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_dependency_that_cannot_be_had_is_the_builders_to_mend() {
    let Some(registry) = Registry::start() else { return };
    let by_url = format!(r#""product": "{}product.tgz""#, registry.url);
    let (provider, cadre) = playing([
        add(&by_url).and(use_product()),
        Reply::check("tests"),
        Reply::edit("package.json", &by_url, r#""produkt": "1""#),
        Reply::check("tests"),
        Reply::edit("package.json", "produkt", "product"),
    ]);
    let repo = registry.project(json!(["npm", "install"]));

    cadre.job("one-try", &repo, &[]).succeeds();

    let told = String::from_iter(provider.requests().iter().map(|it| it.body.to_string()));
    assert_has!(told, "Only the owner can add a URL", "404");
    assert_eq!(repo.changed_on(&cadre.branch()), ["area.js", "package-lock.json", "package.json"]);
}

#[test]
fn with_no_setup_the_usual_one_is_offered_and_a_script_does_not_hang() {
    let Some(registry) = Registry::start() else { return };
    for is_installed in [false, true] {
        let (provider, cadre) = playing([add(r#""product": "1""#).and(use_product())]);
        let repo = registry.project(Value::Null);
        if is_installed {
            install(&cadre, &repo);
        }

        cadre
            .job("one-try", &repo, &[])
            .exits(1)
            .says("with network access")
            .says("waits for your answer");

        assert_eq!(provider.calls() > 0, is_installed);
        cadre.ctl(&["approve", cadre.wait_for_approval()["id"].as_str().unwrap()]).succeeds();
        cadre.ctl(&["watch", "last"]).succeeds();
        assert_has!(repo.show(&cadre.branch(), "package-lock.json"), "product.tgz");
    }
}

#[test]
fn an_owner_who_says_no_is_told_what_to_install() {
    let Some(registry) = Registry::start() else { return };
    let (provider, cadre) = playing([Reply::edit("area.js", "require('sum')", "(a, b) => a * b")]);
    let repo = registry.project(Value::Null);
    cadre.job("one-try", &repo, &["--detach"]).succeeds();

    cadre
        .ctl(&["approve", "--reject", cadre.wait_for_approval()["id"].as_str().unwrap()])
        .succeeds();

    assert_has!(cadre.wait_for_status("failed")["error"], "sum is not installed", "`npm install`");
    assert_eq!(provider.calls(), 0);
    install(&cadre, &repo);
    cadre.ctl(&["resume", "last"]).succeeds();
}
