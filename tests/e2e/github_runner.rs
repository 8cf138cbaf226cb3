//! A repository with the Action installed, whose every job gets a fresh machine.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use cadre_tests::*;
use serde_json::{Value, json};

pub(crate) const ISSUE: u64 = 7;

/// The remote's `update` hook. As GitHub does, it refuses the workflow's token any ref whose
/// workflows are not those of the default branch. A file `meanwhile` runs first, once.
const WORKFLOW_RULE: &str = r#"#!/bin/sh
case "$INPUT_CONFIG:$3" in :* | *:0000000000*) exit 0 ;; esac
if [ -e meanwhile ]; then sh meanwhile; rm meanwhile; fi
for file in $(git diff-tree -r --name-only HEAD "$3" -- .github/workflows); do
  echo "refusing to allow a GitHub App to create or update workflow \`$file\` without \`workflows\` permission"
  exit 1
done
"#;

pub(crate) struct Hosted {
    pub(crate) cadre: Cadre,
    pub(crate) github: GitHub,
    /// The owner's clone, whose `origin` is the bare remote.
    pub(crate) repo: Repo,
}

pub(crate) struct Event {
    name: &'static str,
    actor: &'static str,
    pub(crate) payload: Value,
}

impl Event {
    /// `actor` labels an issue that `owner` wrote.
    pub(crate) fn label(actor: &'static str) -> Self {
        let payload =
            json!({ "action": "labeled", "label": { "name": "cadre" }, "issue": issue() });
        Self { name: "issues", actor, payload }
    }

    pub(crate) fn comment(actor: &'static str, association: &str, body: &str) -> Self {
        let comment =
            json!({ "body": body, "user": { "login": actor }, "author_association": association });
        let payload = json!({ "action": "created", "comment": comment, "issue": issue() });
        Self { name: "issue_comment", actor, payload }
    }

    /// `schedule` or `workflow_dispatch`.
    pub(crate) fn plain(name: &'static str) -> Self {
        Self { name, actor: "someone-else", payload: json!({}) }
    }
}

fn issue() -> Value {
    json!({ "number": ISSUE, "title": Repo::GOAL, "body": "The area is wrong.",
        "user": { "login": "owner" }, "author_association": "OWNER" })
}

impl Hosted {
    /// The config of `cadre` becomes the input `config`.
    pub(crate) fn new(mut cadre: Cadre, repo: Repo) -> Self {
        let github = GitHub::start(&cadre.file("server"));
        let server = format!("file://{}", cadre.file("server").display());
        let remote = cadre.file("server").join(GitHub::REPOSITORY);
        repo.git(&["clone", "--bare", "--no-local", ".", remote.to_str().unwrap()]);
        write(remote.join("hooks/update"), WORKFLOW_RULE);
        fs::set_permissions(remote.join("hooks/update"), PermissionsExt::from_mode(0o755)).unwrap();
        repo.git(&["remote", "add", "origin", &format!("{server}/{}", GitHub::REPOSITORY)]);
        cadre.set_setting("sandbox", json!({ "mode": "off" }));
        for (name, file) in [
            ("GITHUB_WORKSPACE", "machine/work"),
            ("RUNNER_TEMP", "machine/temp"),
            ("GITHUB_EVENT_PATH", "machine/event.json"),
            ("GITHUB_OUTPUT", "machine/output"),
            ("GITHUB_STEP_SUMMARY", "machine/summary"),
            ("INPUT_CONFIG", "home/config.yaml"),
        ] {
            cadre.set_variable(name, cadre.file(file));
        }
        cadre.set_variable("GITHUB_SERVER_URL", server);
        cadre.set_variable("GITHUB_API_URL", github.url());
        cadre.set_variable("GITHUB_REPOSITORY", GitHub::REPOSITORY);
        cadre.set_variable("GITHUB_ACTOR_ID", "42");
        cadre.set_variable("INPUT_GITHUB_TOKEN", GitHub::TOKEN);
        Self { cadre, github, repo }
    }

    #[track_caller]
    pub(crate) fn job(&mut self, event: &Event) -> Output {
        self.boot(event);
        self.start_action().finish()
    }

    /// Wipes the machine, and checks out one commit as actions/checkout does.
    pub(crate) fn boot(&mut self, event: &Event) {
        fs::remove_dir_all(self.cadre.file("machine")).ok();
        write(self.cadre.file("machine/event.json"), event.payload.to_string());
        let remote = self.repo.git(&["remote", "get-url", "origin"]);
        self.repo.git(&["clone", "--depth=1", &remote, self.workspace().to_str().unwrap()]);
        self.cadre.set_variable("GITHUB_EVENT_NAME", event.name);
        self.cadre.set_variable("GITHUB_ACTOR", event.actor);
    }

    pub(crate) fn start_action(&self) -> Running {
        self.cadre.spawn(&["github-action"])
    }

    pub(crate) fn workspace(&self) -> PathBuf {
        self.cadre.file("machine/work")
    }

    /// An output of the latest job, or nothing.
    pub(crate) fn output(&self, name: &str) -> String {
        let text = read(self.cadre.file("machine/output"));
        let outputs: BTreeMap<_, _> = text.lines().filter_map(|it| it.split_once('=')).collect();
        outputs.get(name).copied().unwrap_or_default().to_owned()
    }

    /// Copies the remote's refs under `refs/cadre` and `refs/heads/cadre`, and names them.
    pub(crate) fn fetch(&self) -> Vec<String> {
        let prefixes = ["refs/cadre", "refs/heads/cadre"];
        let [state, branches] = prefixes.map(|prefix| format!("+{prefix}/*:{prefix}/*"));
        self.repo.git(&["fetch", "--prune", "origin", &state, &branches]);
        let list = ["for-each-ref", "--format=%(refname)", prefixes[0], prefixes[1]];
        self.repo.git(&list).lines().map(str::to_owned).collect()
    }

    /// A file of the bare remote.
    pub(crate) fn on_server(&self, name: &str) -> PathBuf {
        self.cadre.file("server").join(GitHub::REPOSITORY).join(name)
    }

    /// The tar of a parked run's home, as text. It is empty if that is encrypted.
    pub(crate) fn saved_home(&self) -> String {
        let script = r#"git -C "$0" cat-file blob "$1:home.000" | gzip -dq | tr -d '\0'"#;
        let arguments = ["-c", script, self.repo.path(), &self.fetch()[0]];
        self.cadre.spawn_program("sh".as_ref(), &arguments).finish().succeeds().stdout
    }
}
