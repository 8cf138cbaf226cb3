//! The checks that a repository declares at a commit, or seems to have.

use std::path::PathBuf;

use cadre_checks::Tree;
use cadre_org::{Check, ChecksFile, Runner};
use cadre_repository::Error::TooLarge;
use cadre_repository::Project;
use cadre_sandbox::Environment;
use cadre_store::RunRequest;

use crate::blocking::blocking;
use crate::error::Error;
use crate::run::{self, CHECKS_FILE, wants_all};
use crate::state::Engine;

pub struct ProjectChecks {
    /// The folder that they run in, where `.cadre/checks.yaml` belongs.
    pub root: PathBuf,
    /// They come from that file.
    pub declared: bool,
    /// Each with what shows it.
    pub checks: Vec<(Check, String)>,
    pub yaml: String,
}

impl Engine {
    /// The caller's variables that a run's container checks name. What is wrong with the request is
    /// for [`Engine::admit`] to say.
    pub async fn container_variables(&self, request: &RunRequest) -> Vec<String> {
        let (Ok(org), None) = (run::parse_org(request), &request.confined_by) else {
            return Vec::new();
        };
        let (folder, base) =
            (request.project.clone().filter(|_| wants_all(&org)), request.base.clone());
        let declared = move || {
            let project = Project::open(folder?).ok()?;
            let path = [&project.subfolder, CHECKS_FILE].join("/");
            let bytes = project
                .read_at(&project.resolve(base.as_deref()).ok()?, path.trim_start_matches('/'))
                .ok()??;
            cadre_org::parse_checks(CHECKS_FILE, &bytes).ok()
        };
        let checks =
            blocking(declared).await.unwrap_or_default().checks.into_iter().chain(org.checks);
        let named = checks.flat_map(|check| match check.runner {
            Runner::Container(container) => container.env,
            Runner::Subprocess => Vec::new(),
        });
        named.collect()
    }

    /// The checks that a run on `folder` would get.
    pub async fn project_checks(
        &self,
        folder: PathBuf,
        env: Environment,
    ) -> Result<ProjectChecks, Error> {
        blocking(move || {
            let project = Project::open(folder)?;
            of_project(&BaseTree::new(&project, &project.subfolder, &project.resolve(None)?)?, &env)
        })
        .await
    }
}

pub(crate) fn of_project(base: &BaseTree<'_>, env: &Environment) -> Result<ProjectChecks, Error> {
    let root = base.project.root.join(&base.prefix).components().collect();
    let own_limit = |error| match error {
        TooLarge { path, .. } => TooLarge { path, limit: cadre_org::MAX_FILE_BYTES },
        other => other,
    };
    let declared =
        base.project.read_at(&base.commit, &base.full_path(CHECKS_FILE)).map_err(own_limit)?;
    if let Some(bytes) = declared {
        let file = cadre_org::parse_checks(CHECKS_FILE, &bytes).map_err(Error::Org)?;
        let yaml = file.to_yaml();
        let checks = file.checks.into_iter().map(|check| (check, CHECKS_FILE.to_owned())).collect();
        return Ok(ProjectChecks { root, declared: true, checks, yaml });
    }
    if let Some(misnamed) = base.paths.iter().find(|path| is_meant_as_checks_file(path)) {
        return Err(Error::Invalid(format!(
            "{} is not read; rename it to {} and commit that",
            base.full_path(misnamed),
            base.full_path(CHECKS_FILE),
        )));
    }
    let in_venv = |name: &str| {
        [".venv", "venv"].iter().any(|venv| root.join(venv).join("bin").join(name).exists())
    };
    let has_program =
        |name: &str| in_venv(name) || cadre_sandbox::find_program(name, env).is_some();
    let checks: Vec<_> = cadre_checks::detect(base, &has_program)
        .into_iter()
        .map(|it| (it.check, it.evidence))
        .collect();
    let file = ChecksFile {
        checks: checks.iter().map(|(check, _)| check.clone()).collect(),
        ..ChecksFile::default()
    };
    Ok(ProjectChecks { root, declared: false, checks, yaml: file.to_yaml() })
}

/// In any letter case, as `.yml`, or with the `.txt` that Notepad adds.
fn is_meant_as_checks_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.strip_suffix(".txt").unwrap_or(&path).replace(".yml", ".yaml") == CHECKS_FILE
}

/// The files of a commit, as seen from the project's folder.
pub(crate) struct BaseTree<'a> {
    project: &'a Project,
    commit: String,
    /// The folder with its slash, or nothing.
    prefix: String,
    paths: Vec<String>,
}

impl<'a> BaseTree<'a> {
    pub(crate) fn new(
        project: &'a Project,
        subfolder: &str,
        commit: &str,
    ) -> cadre_repository::Result<Self> {
        let prefix = if subfolder.is_empty() { String::new() } else { format!("{subfolder}/") };
        let all = project.paths_at(commit)?;
        let paths =
            all.iter().filter_map(|path| path.strip_prefix(&prefix)).map(String::from).collect();
        Ok(Self { project, commit: commit.to_owned(), prefix, paths })
    }

    pub(crate) fn full_path(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    /// A path from the repository's top as the folder sees it, if it is in there.
    pub(crate) fn within<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(&self.prefix)
    }
}

impl Tree for BaseTree<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Option<String> {
        let bytes = self.project.read_at(&self.commit, &self.full_path(path)).ok()??;
        Some(cadre_text::decode_lossy(path, &bytes))
    }
}
