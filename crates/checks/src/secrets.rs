//! Recognises text shaped like a credential.
//!
//! Only shapes with a vendor's prefix or a telling variable name count, because a lock file is
//! full of long random strings that are no secret.

use std::ops::Range;
use std::sync::LazyLock;

use crate::pattern::{Pattern, compile};

const PRIVATE_KEY: &str = "private key";

/// More specific prefixes come first. A capture group narrows the match to the secret itself.
const SHAPES: &[(&str, &str)] = &[
    ("Groq key", r"\bgsk_[A-Za-z0-9]{20,}"),
    ("Google API key", r"\bAIza[\w-]{30,}"),
    ("OpenRouter key", r"\bsk-or-[\w-]{24,}"),
    ("Anthropic key", r"\bsk-ant-[\w-]{24,}"),
    ("OpenAI key", r"\bsk-(?:proj|svcacct|admin)-[\w-]{24,}"),
    ("model provider key", r"(?:^|[^\w-])(sk-[A-Za-z0-9]{24,})"),
    ("Cerebras key", r"\bcsk-[A-Za-z0-9]{32,}"),
    ("NVIDIA key", r"\bnvapi-[\w-]{32,}"),
    ("xAI key", r"\bxai-[A-Za-z0-9]{40,}"),
    ("Hugging Face token", r"\bhf_[A-Za-z0-9]{30,}"),
    ("GitHub token", r"\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{40,}"),
    ("GitLab token", r"\bglpat-[\w-]{20,}"),
    ("npm token", r"\bnpm_[A-Za-z0-9]{36}\b"),
    ("Stripe key", r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("AWS access key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("AWS secret key", r#"(?i)aws_secret_access_key["']?\s*[=:]\s*["']?([A-Z0-9/+]{40})"#),
    ("Slack token", r"\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{18,}"),
    ("Slack webhook", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    (
        "model provider key",
        r#"\b(?:MISTRAL|COHERE|ZAI|CLOUDFLARE|TOGETHER|SAMBANOVA|GEMINI)_API_(?:KEY|TOKEN)["']?\s*[=:]\s*["']?([A-Za-z0-9][A-Za-z0-9.-]{29,})"#,
    ),
    (
        PRIVATE_KEY,
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|[A-Za-z-]+: .*)*[A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*-----)?",
    ),
];

/// ASCII-only classes keep the automata small, and no key has other letters.
static COMPILED: LazyLock<Vec<(&str, regex::bytes::Regex)>> = LazyLock::new(|| {
    SHAPES
        .iter()
        .filter_map(|(kind, shape)| {
            let shape = regex::bytes::Regex::new(&format!("(?-u){shape}")).ok()?;
            Some((*kind, shape))
        })
        .collect()
});

static PLACEHOLDER: Pattern =
    Pattern::new(|| compile(r"(?i-u)example|your[_-]?(?:api|key|token)|placeholder|redacted|x{8}"));

/// The kind of the first secret in `text`, such as "GitHub token".
pub fn find_key(text: &str) -> Option<&'static str> {
    secrets(text).next().map(|(kind, _)| kind)
}

/// `text` with every secret replaced by a note of its kind.
pub fn mask_keys(text: &str) -> String {
    let mut found: Vec<_> = secrets(text).collect();
    found.sort_by_key(|(_, range)| range.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for (kind, range) in found {
        if let Some(between) = text.get(done..range.start) {
            masked.push_str(between);
            masked.push_str(&format!("[{kind} hidden]"));
        }
        done = done.max(range.end);
    }
    masked.push_str(text.get(done..).unwrap_or_default());
    masked
}

fn secrets(text: &str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    COMPILED.iter().flat_map(move |(kind, shape)| {
        shape.captures_iter(text.as_bytes()).filter_map(move |found| {
            let range = found.get(1).or_else(|| found.get(0))?.range();
            let is_real = *kind == PRIVATE_KEY || !PLACEHOLDER.is_match(text.get(range.clone())?);
            is_real.then_some((*kind, range))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys are assembled here so that this file holds none.
    fn body(length: usize) -> String {
        "a7Kq2Zp9Lm4B".chars().cycle().take(length).collect()
    }

    #[test]
    fn every_shape_compiles() {
        assert_eq!(COMPILED.len(), SHAPES.len());
    }

    #[test]
    fn keys_are_named_and_masked() {
        let pem =
            format!("-----BEGIN RSA {0}-----\n{1}\n-----END RSA {0}-----", "PRIVATE KEY", body(64));
        for (kind, key) in [
            ("Groq key", format!("gsk_{}", body(52))),
            ("Google API key", format!("AIza{}", body(35))),
            ("OpenRouter key", format!("sk-or-v1-{}", body(64))),
            ("model provider key", format!("sk-{}", body(32))),
            ("GitHub token", format!("ghp_{}", body(36))),
            ("AWS access key", format!("AKIA{}", body(16).to_uppercase())),
            ("Slack token", format!("xoxb-1234-{}", body(24))),
            ("private key", pem),
        ] {
            let text = format!("clé = '{key}' # é");
            assert_eq!(find_key(&text), Some(kind));
            assert_eq!(mask_keys(&text), format!("clé = '[{kind} hidden]' # é"));
        }
    }

    #[test]
    fn hashes_and_placeholders_are_left_alone() {
        for text in [
            format!("checksum = \"{}\"", "9f86d081".repeat(8)),
            format!("\"integrity\": \"sha512-{}==\"", body(86)),
            format!("task-{}", body(40)),
            format!("GROQ_API_KEY=gsk_{}", "x".repeat(40)),
            "AKIAIOSFODNN7EXAMPLE".to_owned(),
            "class=\"sk-fading-circle-with-a-very-long-name\"".to_owned(),
            "pem.starts_with(\"-----BEGIN PRIVATE KEY-----\")".to_owned(),
        ] {
            assert_eq!(find_key(&text), None, "{text}");
            assert_eq!(mask_keys(&text), text);
        }
    }
}
