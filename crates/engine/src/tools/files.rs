//! The file tools. They block.

use cadre_store::About;
use cadre_workspace::{FileError, Files};

use super::Outcome;
use super::arguments::Arguments;

/// The most of a file that one read stores. A smaller window is shown less of it.
const PAGE_BYTES: usize = 48_000;
const LOOKUP_BYTES: usize = 5_000;

pub(super) type Tool = fn(&Files, &Arguments) -> Result<Outcome, FileError>;

pub(super) fn list(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    Ok(Outcome::Text(files.list(arguments.optional_text("path"), LOOKUP_BYTES)?, About::Lookup))
}

pub(super) fn search(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    let hits =
        files.search(&arguments.text("pattern"), arguments.optional_text("glob"), LOOKUP_BYTES)?;
    Ok(Outcome::Text(hits, About::Lookup))
}

pub(super) fn read(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    let path = files.normalize(&arguments.text("path"))?;
    let page = files.read(
        &path,
        arguments.number("start_line"),
        arguments.number("end_line"),
        PAGE_BYTES,
    )?;
    Ok(Outcome::Text(
        page.text,
        About::File { path, first_line: page.first_line, last_line: page.last_line },
    ))
}

pub(super) fn write(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    files.plan_write(&arguments.text("path"), &arguments.text("content")).map(Outcome::Change)
}

pub(super) fn edit(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    let [path, old, new] = ["path", "old", "new"].map(|name| arguments.text(name));
    files.plan_edit(&path, &old, &new, arguments.number("line")).map(Outcome::Change)
}
