#![allow(clippy::unwrap_used, reason = "helpers of tests fail by panicking too")]

mod compare;
mod dependencies;
mod detect;
mod fault;
mod output;
#[cfg(unix)]
mod runners;
mod test_changes;

struct Project {
    paths: Vec<String>,
    texts: Vec<String>,
}

impl Project {
    fn of(files: &[(&str, &str)]) -> Self {
        let (paths, texts) =
            files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).unzip();
        Self { paths, texts }
    }
}

impl cadre_checks::Tree for Project {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Option<String> {
        self.texts.get(self.paths.iter().position(|present| present == path)?).cloned()
    }
}
