//! What the job tells the runner: its log, its outputs and its summary.

use std::fs::File;
use std::io::Write;

use crate::error::{Error, Result};

/// A line of the log. The runner obeys a line that starts with `::`, or has `##[` anywhere.
pub(crate) fn log(text: &str) {
    print(&format!("cadre: {}", one_line(text)));
}

/// A `notice`, `warning` or `error` on the workflow run's page.
pub(crate) fn annotate(level: &str, text: &str) {
    let lines: Vec<_> = text.replace('%', "%25").lines().map(one_line).collect();
    print(&format!("::{level}::{}", lines.join("%0A")));
}

pub(crate) fn set_output(name: &str, value: &str) -> Result {
    append("GITHUB_OUTPUT", &format!("{name}={}", one_line(value)))
}

pub(crate) fn add_summary(markdown: &str) -> Result {
    append("GITHUB_STEP_SUMMARY", markdown)
}

fn print(line: &str) {
    writeln!(std::io::stdout(), "{line}").ok();
}

fn append(variable: &str, text: &str) -> Result {
    let Some(path) = std::env::var_os(variable) else { return Ok(()) };
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{text}")).map_err(Error::io("write", path))
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").replace("##[", "## [")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_pose_as_a_command_to_the_runner() {
        let line = super::one_line("a\r\n::add-mask::b ###[error]c");
        assert_eq!(line, "a  ::add-mask::b ### [error]c");
    }
}
