//! A folder that agents work in: a run's own, or a lane beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cadre_org::Check;
use cadre_repository::{Checkout, Committed, NewContent, Project};
use cadre_store::{CheckResult, Commit, EventKind, FileRemark, ProjectRef, Reader};
use cadre_workspace::{Files, Rules};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::blocking;
use crate::halt::Flow;
use crate::run::Scope;

pub(crate) const WORKSPACE: &str = "workspace";
/// The git directory of a fresh workspace.
pub(crate) const HISTORY: &str = "history";
pub(crate) const LANES: &str = "lanes";
/// Where `setup` fetches dependencies.
pub(crate) const SETUP: &str = "setup";
/// Where the delivered commit is checked.
pub(crate) const JUDGING: &str = "judging";
/// The step under which [`KeptOut`] is stored.
const KEPT_OUT: &str = "@kept-out";
const LITTER: &str = "build litter";
/// More than any window could show.
const DIFF_BYTES: usize = 400_000;

/// What the latest commit in each site left out.
type KeptOut = BTreeMap<String, Vec<FileRemark>>;

pub(crate) struct Site {
    run_dir: PathBuf,
    project: Option<ProjectRef>,
    top: PathBuf,
    /// `top`, or the project's sub-folder in it.
    folder: PathBuf,
    files: Arc<Files>,
    /// A fresh workspace gets its history only when a reviewer or a lane needs one.
    checkout: OnceCell<Arc<Checkout>>,
    /// The results of checks since the files last changed, and how often they have.
    results: Mutex<(Vec<CheckResult>, u64)>,
    /// Held by the lane that is merging into this site.
    pub(crate) landing: tokio::sync::Mutex<()>,
}

impl Site {
    /// The run's own folder, made or reopened.
    pub(crate) async fn open(run_dir: PathBuf, project: Option<ProjectRef>) -> Flow<Self> {
        blocking(move || {
            let top = run_dir.join(WORKSPACE);
            let on_branch =
                |it: &ProjectRef| Project::open(&it.root)?.checkout(&top, &it.branch, &it.base);
            let checkout = project.as_ref().map(on_branch).transpose()?;
            Self::at(run_dir, project, top, checkout)
        })
        .await
    }

    /// A second folder that starts at `commit`, made or reopened.
    pub(crate) async fn lane(&self, top: PathBuf, commit: String) -> Flow<Self> {
        let (run_dir, project) = (self.run_dir.clone(), self.project.clone());
        let parent = self.checkout().await?;
        blocking(move || {
            let checkout = parent.lane(&top, &commit)?;
            Self::at(run_dir, project, top, Some(checkout))
        })
        .await
    }

    fn at(
        run_dir: PathBuf,
        project: Option<ProjectRef>,
        top: PathBuf,
        checkout: Option<Checkout>,
    ) -> Flow<Self> {
        let folder = project
            .iter()
            .filter(|it| !it.subfolder.is_empty())
            .fold(top.clone(), |top, it| top.join(&it.subfolder));
        std::fs::create_dir_all(&folder)?;
        let rules = Rules {
            protect_cadre_dir: project.is_some(),
            versions: project.is_none().then(|| run_dir.join("versions")),
            read_only: ["node_modules", ".venv"].map(String::from).into(),
        };
        Ok(Self {
            files: Arc::new(Files::open(&folder, rules)?),
            checkout: OnceCell::new_with(checkout.map(Arc::new)),
            results: Mutex::default(),
            landing: tokio::sync::Mutex::default(),
            run_dir,
            project,
            top,
            folder,
        })
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// What git reads when a check runs it here.
    pub(crate) fn git_metadata(&self) -> Vec<PathBuf> {
        self.checkout.get().map(|checkout| checkout.metadata_dirs()).unwrap_or_default()
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Files) -> T + Send + 'static,
    ) -> T {
        let files = self.files.clone();
        blocking(move || work(&files)).await
    }

    pub(crate) async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Files) -> T + Send + 'static,
    ) -> T {
        let done = self.read(work).await;
        self.note_change();
        done
    }

    pub(crate) async fn git<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Checkout) -> cadre_repository::Result<T> + Send + 'static,
    ) -> Flow<T> {
        let checkout = self.checkout().await?;
        Ok(blocking(move || work(&checkout)).await?)
    }

    async fn checkout(&self) -> Flow<Arc<Checkout>> {
        let (history, top) = (self.run_dir.join(HISTORY), self.top.clone());
        let create = || blocking(move || Checkout::private(history, top).map(Arc::new));
        Ok(self.checkout.get_or_try_init(create).await?.clone())
    }

    /// An id of the files as they are now.
    pub(crate) async fn snapshot(&self) -> Flow<String> {
        self.git(|checkout| checkout.snapshot(&keep_out)).await
    }

    pub(crate) async fn diff_since(&self, start: &str) -> Flow<String> {
        let start = start.to_owned();
        let diff =
            self.git(move |checkout| checkout.diff(&start, &checkout.snapshot(&keep_out)?)).await?;
        Ok(crate::text::clip_middle(&diff, DIFF_BYTES))
    }

    pub(crate) fn note_change(&self) {
        let (results, changes) = &mut *self.results.lock();
        results.clear();
        *changes += 1;
    }

    pub(crate) fn changes(&self) -> u64 {
        self.results.lock().1
    }

    /// Keeps the result of a check that began at `changes`, if the files are still as they were.
    pub(crate) fn remember(&self, result: &CheckResult, changes: u64) {
        let (results, now) = &mut *self.results.lock();
        if changes == *now {
            results.retain(|known| known.name != result.name);
            results.push(result.clone());
        }
    }

    /// Of these checks, the results that hold for the files as they are now.
    pub(crate) fn known_results(&self, checks: &[&Check]) -> Vec<CheckResult> {
        let (results, _) = &*self.results.lock();
        results
            .iter()
            .filter(|it| checks.iter().any(|check| check.name == it.name))
            .cloned()
            .collect()
    }
}

impl Scope<'_> {
    /// Commits a finished step's work, if the run is on a project.
    pub(crate) async fn commit_step(&self, title: &str) -> Flow<()> {
        if self.run.project.is_some() { self.commit(title).await.map(drop) } else { Ok(()) }
    }

    /// Commits whatever has changed, and returns the latest commit.
    pub(crate) async fn commit(&self, title: &str) -> Flow<String> {
        let message = format!("cadre({}): {title}", self.path);
        let commit_all = move |checkout: &Checkout| {
            Ok((checkout.commit_all(&message, &keep_out)?, checkout.head()?))
        };
        let (committed, head) = self.site.git(commit_all).await?;
        if self.run.project.is_some() {
            self.log_commit(committed).await?;
        }
        Ok(head)
    }

    async fn log_commit(&self, Committed { commit, kept_out }: Committed) -> Flow<()> {
        let worth_saying = kept_out.into_iter().filter(|(_, reason)| reason != LITTER);
        let remarks = worth_saying.map(|(path, reason)| FileRemark { path, reason }).collect();
        let event =
            commit.map(|it| EventKind::Committed(Commit { id: it.id, subject: it.subject }));
        let site = self.site.top.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (run, origin) = (self.run.id.clone(), self.origin(""));
        let logged = self.run.store().write(move |txn| {
            let mut by_site: KeptOut = txn.read().step(&run, KEPT_OUT)?.unwrap_or_default();
            by_site.insert(site, remarks);
            txn.put_step(&run, KEPT_OUT, &by_site)?;
            event.map_or(Ok(()), |event| txn.add_event(&run, origin, event))
        });
        Ok(logged.await?)
    }
}

/// The files that a run's commits have left out, litter aside.
pub(crate) fn kept_out(read: Reader<'_>, run: &str) -> cadre_store::Result<Vec<FileRemark>> {
    let by_site: KeptOut = read.step(run, KEPT_OUT)?.unwrap_or_default();
    Ok(by_site.into_values().flatten().collect())
}

pub(crate) fn keep_out(content: &NewContent<'_>) -> Option<String> {
    if content.is_new && cadre_checks::is_litter(content.path) {
        return Some(LITTER.to_owned());
    }
    cadre_checks::find_key(content.added_text)
        .map(|kind| format!("it holds what looks like a secret ({kind})"))
}
