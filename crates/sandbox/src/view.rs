//! What a sandboxed job sees of the file system, as rules that every sandbox can enforce.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grant {
    Hidden,
    Read,
    Write,
}

/// Rules on real paths. The deepest rule wins, and a path under no rule is hidden.
#[derive(Debug, Default)]
pub(crate) struct View {
    rules: BTreeMap<PathBuf, Grant>,
    /// The symbolic links on the way to those paths, with their targets.
    links: BTreeMap<PathBuf, PathBuf>,
}

const MAX_LINKS: usize = 40;

impl View {
    /// Adds a rule, unless the path is missing or has one already.
    pub(crate) fn add(&mut self, path: &Path, grant: Grant) {
        let mut links = Vec::new();
        if let Some(real) = self.follow(path, &mut links) {
            self.rules.entry(real).or_insert(grant);
            self.links.extend(links);
        }
    }

    /// Makes a path readable unless another rule covers it. For paths that we inferred.
    pub(crate) fn offer(&mut self, path: &Path) {
        let mut links = Vec::new();
        let Some(real) = self.follow(path, &mut links) else { return };
        if matches!(self.rule_for(&real), None | Some(Grant::Read)) {
            self.rules.insert(real, Grant::Read);
        }
        self.links.extend(links);
    }

    /// The real path, unless it is missing or lies behind a link that an earlier job could have planted.
    pub(crate) fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.follow(path, &mut Vec::new())
    }

    pub(crate) fn grant_at(&self, real: &Path) -> Grant {
        self.rule_for(real).unwrap_or(Grant::Hidden)
    }

    /// Whether a rule hides the path on purpose, unlike one that merely has no rule.
    pub(crate) fn is_secret(&self, real: &Path) -> bool {
        self.rule_for(real) == Some(Grant::Hidden)
    }

    /// The rules that change anything, each after those of its parents.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Path, Grant)> {
        let inherited =
            |path: &Path| path.parent().map_or(Grant::Hidden, |parent| self.grant_at(parent));
        let rules = self.rules.iter().map(|(path, grant)| (path.as_path(), *grant));
        rules.filter(move |(path, grant)| *grant != inherited(path))
    }

    /// Every path that was made readable, even inside another.
    pub(crate) fn readable(&self) -> impl Iterator<Item = &PathBuf> {
        self.rules.iter().filter(|(_, grant)| **grant == Grant::Read).map(|(path, _)| path)
    }

    /// The links that lead to visible paths but are not in a visible folder themselves.
    #[cfg(target_os = "linux")]
    pub(crate) fn loose_links(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.links.iter().filter(|(link, _)| self.grant_at(link) == Grant::Hidden)
    }

    fn rule_for(&self, real: &Path) -> Option<Grant> {
        real.ancestors().find_map(|ancestor| self.rules.get(ancestor)).copied()
    }

    fn follow(&self, path: &Path, links: &mut Vec<(PathBuf, PathBuf)>) -> Option<PathBuf> {
        if !path.is_absolute() {
            return None;
        }
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    let next = real.join(name);
                    if !next.symlink_metadata().ok()?.is_symlink() {
                        real = next;
                        continue;
                    }
                    if links.len() == MAX_LINKS
                        || real.ancestors().any(|dir| self.is_writable_root(dir))
                    {
                        return None;
                    }
                    let target = next.read_link().ok()?;
                    links.push((next, target.clone()));
                    real = self.follow(&real.join(target), links)?;
                }
                root => real.push(root),
            }
        }
        Some(real)
    }

    fn is_writable_root(&self, dir: &Path) -> bool {
        self.rules.get(dir) == Some(&Grant::Write)
    }
}
