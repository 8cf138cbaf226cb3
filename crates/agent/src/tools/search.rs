use cadre_store::About;
use cadre_workspace::{FileError, Files};

use super::schema::{Kind, optional, required};
use super::{Arguments, Code, Effect, LOOKUP_BYTES, Outcome, Tool};

pub(super) const TOOL: Tool = Tool {
    name: "search",
    aliases: "grep rg ripgrep grep_search grep_files search_files search_file search_code code_search \
              search_text search_file_content find_in_files codebase_search",
    description: "Find lines by regex.",
    parameters: &[required("pattern", Kind::Text), optional("glob", Kind::Text)],
    effect: Effect::ReadsFiles,
    code: Code::Files(run),
};

fn run(files: &Files, arguments: &Arguments) -> Result<Outcome, FileError> {
    let hits =
        files.search(&arguments.text("pattern"), arguments.optional_text("glob"), LOOKUP_BYTES)?;
    Ok(Outcome::Text(hits, About::Lookup))
}
