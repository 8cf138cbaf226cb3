//! The dependencies that agents have changed in a folder, and the lock files that follow them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use cadre_checks::{Edit, Manifest};
use cadre_repository::Checkout;
use cadre_store::ProjectRef;
use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use crate::blocking::blocking;
use crate::folder::{LANES, SETUP, digest_name};
use crate::halt::Flow;
use crate::run::{Scope, Unmet};
use crate::step_keys;

/// How a folder's dependencies differ from the base commit's.
#[derive(Clone, Default)]
pub(super) struct Edits {
    /// By its path from the project's folder, the text of each manifest as `setup` may see it.
    pub(super) manifests: BTreeMap<String, String>,
    pub(super) needs_downloads: bool,
    pub(super) refusal: Option<Unmet>,
}

impl Edits {
    pub(super) async fn in_folder(scope: &Scope<'_>, project: &ProjectRef) -> Flow<Self> {
        let (base, prefix) = (project.base.clone(), scope.folder.path_from_top(""));
        let compare = move |checkout: &Checkout| {
            let mut edits = Self::default();
            for path in checkout.differing_from(&base)? {
                let Some(within) = path.strip_prefix(&prefix) else { continue };
                let Some(format) = Manifest::at(within) else { continue };
                let Ok(after) = read(checkout.dir(), &path) else { continue };
                let text = |bytes: Vec<u8>| cadre_text::decode_lossy(&path, &bytes);
                let before = checkout.read_at(&base, &path)?.map(text);
                edits.add(within, format.edit(before.as_deref(), &text(after)));
            }
            Ok(edits)
        };
        scope.folder.git(compare).await
    }

    fn add(&mut self, path: &str, edit: Edit) {
        match edit {
            Edit::Irrelevant => {}
            Edit::Dependencies { text, needs_downloads } => {
                self.manifests.insert(path.to_owned(), text);
                self.needs_downloads |= needs_downloads;
            }
            Edit::Unsafe(dependency) => {
                let ending = format!("a dependency in {path} cannot be fetched");
                let output = format!(
                    "{path}: {dependency}\nA new dependency must be a name and a version in the \
                     project's registry. Only the owner can add a URL, a git repository or a registry."
                );
                self.refusal = Some(Unmet { ending, output });
            }
        }
    }

    /// The name of the set of dependencies that these manifests call for.
    pub(super) fn set(&self) -> String {
        if self.manifests.is_empty() {
            return SETUP.to_owned();
        }
        let texts = self.manifests.iter().flat_map(|(path, text)| [path, "\0", text, "\0"]);
        format!("{SETUP}-{}", digest_name(String::from_iter(texts).as_bytes(), 6))
    }
}

/// The lock files that a folder was last given.
#[derive(Default, Serialize, Deserialize)]
struct Locks {
    set: String,
    /// From the repository's top.
    paths: Vec<String>,
}

/// Gives agents' folder the lock files that `setup` made for `edits`, as if they had written them.
/// That is done once for each set, so that what is done to them afterwards stays.
pub(super) async fn deliver_locks(
    scope: &Scope<'_>,
    project: &ProjectRef,
    edits: &Edits,
) -> Flow<()> {
    let (run, folder, set) = (scope.run, scope.folder, edits.set());
    // Any other folder holds a commit that is being judged as it is.
    if folder.top() != run.folder.top() && !folder.top().starts_with(run.dir().join(LANES)) {
        return Ok(());
    }
    let place = scope.run_wide(&step_keys::locks(folder.top()));
    let earlier = place.stored().await?.unwrap_or(Locks { set: SETUP.to_owned(), paths: vec![] });
    if earlier.set == set {
        return Ok(());
    }
    let locks_of =
        |path: &String| Some(Manifest::at(path)?.lock_files(&folder.path_from_top(path)));
    let mut candidates: Vec<_> = edits.manifests.keys().filter_map(locks_of).flatten().collect();
    candidates.extend_from_slice(&earlier.paths);
    candidates.sort();
    candidates.dedup();

    let (project, fetched) = (project.clone(), run.dir().join(&set));
    let wanted = move |checkout: &Checkout| {
        let ignored = checkout.ignored_among(&candidates)?;
        let mut wanted = Vec::new();
        for path in candidates.into_iter().filter(|path| !ignored.contains(path)) {
            let original = checkout.read_at(&project.base, &path)?;
            let made =
                made_in(&fetched, &path, &project).filter(|it| Some(it) != original.as_ref());
            if made.is_some() || earlier.paths.contains(&path) {
                wanted.push((path, made.or(original)));
            }
        }
        Ok(wanted)
    };
    let mut paths = Vec::new();
    for (path, content) in folder.git(wanted).await? {
        scope.note_written(&path).await?;
        let (top, file) = (folder.top().to_owned(), path.clone());
        blocking(move || replace(&top, &file, content.as_deref())).await?;
        folder.note_change();
        paths.push(path);
    }
    place.finish(Locks { set, paths }, None).await
}

/// The lock file at `path` in the worktree `fetched`. What `setup` made of the base's is no one's work.
fn made_in(fetched: &Path, path: &str, project: &ProjectRef) -> Option<Vec<u8>> {
    let set = fetched.file_name()?.to_str().filter(|set| *set != SETUP)?;
    let text = String::from_utf8(read(fetched, path).ok()?).ok()?;
    // npm names a package that has no name after its folder.
    Some(text.replace(set, &project.root.file_name()?.to_string_lossy()).into_bytes())
}

/// Through a confined handle, because a worktree may hold links that lead out of it.
fn read(top: &Path, path: &str) -> io::Result<Vec<u8>> {
    let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
    if top.is_file(path) { top.read(path) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// Puts a plain file at `path`, or nothing.
pub(super) fn replace(top: &Path, path: &str, content: Option<&[u8]>) -> io::Result<()> {
    let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
    if top.symlink_metadata(path).is_ok() {
        top.remove_file(path)?;
    }
    let Some(content) = content else { return Ok(()) };
    top.create_dir_all(Path::new(".").join(path).with_file_name(""))?;
    top.write(path, content)
}
