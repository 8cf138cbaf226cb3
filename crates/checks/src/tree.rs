use std::cell::OnceCell;
use std::collections::BTreeMap;

/// The files of one commit or folder. Paths are relative and use forward slashes.
pub trait Tree {
    fn paths(&self) -> &[String];
    fn read(&self, path: &str) -> Option<String>;

    fn has(&self, path: &str) -> bool {
        self.paths().iter().any(|present| present == path)
    }

    fn has_folder(&self, folder: &str) -> bool {
        self.paths().iter().any(|path| below(path, folder).is_some())
    }
}

/// The files in one folder of a tree, as seen from there.
pub(crate) struct Subtree<'a> {
    whole: &'a dyn Tree,
    folder: &'a str,
    /// Listed only when asked for, as a large repository has many folders to look into.
    paths: OnceCell<Vec<String>>,
}

impl<'a> Subtree<'a> {
    pub(crate) fn new(whole: &'a dyn Tree, folder: &'a str) -> Self {
        Self { whole, folder, paths: OnceCell::new() }
    }
}

impl Tree for Subtree<'_> {
    fn paths(&self) -> &[String] {
        if self.folder.is_empty() {
            return self.whole.paths();
        }
        self.paths.get_or_init(|| {
            let inside = self.whole.paths().iter().filter_map(|path| below(path, self.folder));
            inside.map(String::from).collect()
        })
    }

    fn read(&self, path: &str) -> Option<String> {
        self.has(path).then(|| self.whole.read(&join(self.folder, path)))?
    }
}

/// `path` as seen from `folder`, if it is inside that.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest =
        if folder.is_empty() { path } else { path.strip_prefix(folder)?.strip_prefix('/')? };
    Some(rest).filter(|rest| !rest.is_empty())
}

/// The folders around `path`, from the nearest to the top.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0)).skip(1)
}

/// The folder (empty at the top) and the last name of a path.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `path` as seen from the top, when it was named from `folder`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

/// The `scripts` of a package.json.
pub(crate) fn package_scripts(tree: &dyn Tree, path: &str) -> BTreeMap<String, String> {
    let read = || {
        let package: serde_json::Value = serde_json::from_str(&tree.read(path)?).ok()?;
        let scripts = package.get("scripts")?.as_object()?.iter();
        Some(
            scripts
                .filter_map(|(name, script)| Some((name.clone(), script.as_str()?.to_owned())))
                .collect(),
        )
    };
    read().unwrap_or_default()
}
