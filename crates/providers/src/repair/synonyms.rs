//! The argument names that models learned from other agents, in lower case and without separators.
//! A synonym applies only where its target is declared and the name itself is not.

const ARGUMENTS: &[(&str, &str)] = &[
    (
        "path",
        "filepath file filename targetfile absolutepath relativepath pathname directory dir dirpath directorypath targetdirectory folder",
    ),
    (
        "old",
        "oldstring oldstr oldtext oldcontent oldcode search find original originaltext before from",
    ),
    ("new", "newstring newstr newtext newcontent newcode replace replacement replacewith after to"),
    ("content", "contents text filetext filecontent filecontents body data code"),
    ("pattern", "query regex regexp search searchterm searchpattern term text keyword q"),
    (
        "glob",
        "include includepattern filepattern fileglob filefilter files filter path filepath file",
    ),
    ("start_line", "start linestart fromline firstline startlinenumber offset from line"),
    ("end_line", "end lineend toline lastline endlinenumber to"),
    ("line", "linenumber lineno startline"),
    ("name", "check checkname test testname id"),
    ("text", "note message content body"),
    ("question", "text message prompt query"),
    ("command", "cmd script"),
    ("id", "name path"),
    ("entry", "text message content"),
    ("steps", "plan todos items"),
    ("tasks", "task prompts questions"),
    ("input", "patch diff patchtext content text"),
    ("reason", "message why text explanation"),
    ("symbol", "function name class method identifier"),
];

/// The targets that `word` may stand for, best first.
pub(super) fn targets(word: &str) -> impl Iterator<Item = &'static str> {
    ARGUMENTS
        .iter()
        .filter(move |(_, synonyms)| synonyms.split(' ').any(|known| known == word))
        .map(|(target, _)| *target)
}

/// `readFile`, `read-file` and `READ_FILE` are one word.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
