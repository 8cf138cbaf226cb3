//! Which checks a run has.

use cadre_org::{ALL_CHECKS, Check, Org, Problems, Setup, Step};

pub(crate) const CHECKS_FILE: &str = ".cadre/checks.yaml";

pub(crate) struct CheckSet {
    pub(crate) all: Vec<Check>,
    /// Those that some step of the workflow names. They decide the verdict.
    gates: Vec<String>,
    pub(crate) setup: Option<Setup>,
}

impl CheckSet {
    /// The org's checks and, if a step asks for `all`, the repository's under other names.
    pub(crate) fn new(org: &Org, repository: Option<&str>) -> Result<Self, Problems> {
        let parsed = repository.map(|yaml| cadre_org::parse_checks(CHECKS_FILE, yaml.as_bytes()));
        let repository = parsed.transpose()?.unwrap_or_default();
        let mut all = org.checks.clone();
        if wants_all(org) {
            let is_new = |check: &Check| org.checks.iter().all(|own| own.name != check.name);
            all.extend(repository.checks.into_iter().filter(is_new));
        }
        for check in &mut all {
            check.known_failures.extend_from_slice(&repository.known_failures);
        }
        let gates = org.workflow.walk().flat_map(Step::checks).cloned().collect();
        Ok(Self { all, gates, setup: repository.setup })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.all.iter().map(|check| check.name.as_str()).collect()
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Check> {
        self.all.iter().find(|check| check.name == name)
    }

    pub(crate) fn select(&self, names: &[String]) -> Vec<&Check> {
        let is_named =
            |check: &&Check| names.iter().any(|name| name == ALL_CHECKS || *name == check.name);
        self.all.iter().filter(is_named).collect()
    }

    pub(crate) fn gates(&self) -> Vec<&Check> {
        self.select(&self.gates)
    }
}

pub(crate) fn wants_all(org: &Org) -> bool {
    org.workflow.walk().flat_map(Step::checks).any(|name| name == ALL_CHECKS)
}
