//! What the loop and the tools say to models. The words are in `prompts/`.

/// A text with `{name}` where a value goes.
#[derive(Clone, Copy)]
pub struct Template(pub &'static str);

/// Declares a [`Template`] for each file in the `prompts/` folder of the crate that calls it.
#[macro_export]
macro_rules! templates {
    ($($name:ident = $file:literal,)*) => {$(
        pub(crate) const $name: $crate::Template = $crate::Template(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $file, ".txt"))
        );
    )*};
}

templates! {
    AFTER_EDIT = "after-edit",
    CATALOGUE_ARTIFACTS = "catalogue-artifacts",
    CATALOGUE_CONCEPTS = "catalogue-concepts",
    CATALOGUE_LESSONS = "catalogue-lessons",
    CATALOGUE_SKILLS = "catalogue-skills",
    CLOSE = "close",
    CLOSEST_CODE = "closest-code",
    COMPRESSED_FILE = "compressed-file",
    COMPRESSED_REPLY = "compressed-reply",
    FOLDER_INSTRUCTIONS = "folder-instructions",
    FOUND_CODE = "found-code",
    GO_ON = "go-on",
    HINT_CODE_SHOWN = "hint-code-shown",
    HINT_FIND_CODE = "hint-find-code",
    INTERRUPTED_CALL = "interrupted-call",
    INTERRUPTED_CHANGES = "interrupted-changes",
    KEEP_TESTS = "keep-tests",
    LOAD_TOOLS = "load-tools",
    LOST = "lost",
    MASK_IN_CALL = "mask-in-call",
    NEWER_FILE = "newer-file",
    NO_SHELL = "no-shell",
    OWNER = "owner",
    REMINDER = "reminder",
    REPAIR = "repair",
    REPEATED_EDIT = "repeated-edit",
    RESTART = "restart",
    RESTART_TRIED = "restart-tried",
    RETRY_CUT_OFF = "retry-cut-off",
    RETRY_EMPTY = "retry-empty",
    RETRY_GARBLED = "retry-garbled",
    REWRITE = "rewrite",
    SKILL_FILES = "skill-files",
    SYSTEM = "system",
    SYSTEM_BLOCKED = "system-blocked",
    SYSTEM_CHAT = "system-chat",
    SYSTEM_FEW_REQUESTS = "system-few-requests",
    SYSTEM_REWRITE = "system-rewrite",
    SYSTEM_SUBAGENT = "system-subagent",
    SYSTEM_TOOLS = "system-tools",
    SYSTEM_WRITER = "system-writer",
    UNDELIVERED = "undelivered",
    UNSEEN_LINES = "unseen-lines",
}

impl Template {
    pub fn text(self) -> String {
        self.fill(&[])
    }

    /// Fills each `{name}` in one pass, so that braces in the values stay as they are.
    pub fn fill(self, values: &[(&str, &str)]) -> String {
        let mut parts = self.0.trim_end().split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let known = part.split_once('}').and_then(|(name, rest)| {
                values.iter().find(|(known, _)| *known == name).map(|(_, value)| [*value, rest])
            });
            filled.extend(known.unwrap_or(["{", part]));
        }
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_values_and_in_json_examples_are_left_alone() {
        let filled = Template("{a} {b} {\"x\": {}}\n").fill(&[("a", "{b}"), ("b", "2")]);
        assert_eq!(filled, "{b} 2 {\"x\": {}}");
    }
}
