use std::collections::BTreeMap;

/// The files of one commit or folder. Paths are relative and use forward slashes.
pub trait Tree {
    fn paths(&self) -> &[String];
    fn read(&self, path: &str) -> Option<String>;

    fn has(&self, path: &str) -> bool {
        self.paths().iter().any(|present| present == path)
    }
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
