//! What a model's name gives away.

use cadre_org::Tier;

/// In order: the first whose mark is in the name wins.
const FAMILIES: &[(&str, &[&str])] = &[
    ("gpt-oss", &["gpt-oss"]),
    ("gemini", &["gemini"]),
    ("gemma", &["gemma"]),
    ("llama", &["llama"]),
    ("qwen", &["qwen", "qwq"]),
    ("mistral", &["mixtral", "mistral", "magistral", "devstral", "codestral", "ministral"]),
    ("deepseek", &["deepseek"]),
    ("glm", &["glm"]),
    ("cohere", &["command", "north"]),
    ("claude", &["claude"]),
    ("kimi", &["kimi"]),
    ("nemotron", &["nemotron"]),
    ("phi", &["phi"]),
    ("grok", &["grok"]),
    ("openai", &["gpt", "o3", "o4"]),
];
const STRONG_MARKS: &[&str] =
    &["large", "medium", "pro", "plus", "maverick", "reasoning", "command-a", "ultra", "super"];
const STRONG_BILLIONS: f64 = 60.0;
const NOT_FOR_CHAT: &[&str] = &[
    "embed",
    "rerank",
    "whisper",
    "tts",
    "guard",
    "moderation",
    "transcribe",
    "dall-e",
    "imagen",
    "-image",
    "-ocr",
];

/// The family of models that make the same mistakes, so that a reviewer can come from another.
pub fn guess_family(name: &str) -> String {
    let name = last_segment(name);
    let known = FAMILIES.iter().find(|(_, marks)| marks.iter().any(|mark| name.contains(mark)));
    let first_word = || name.split(['-', '_', ':', '.', '@']).find(|word| !word.is_empty());
    known.map(|(family, _)| *family).or_else(first_word).unwrap_or("unknown").to_owned()
}

/// A size such as `70b` decides; without one, words such as `large` do.
pub fn guess_tier(name: &str) -> Tier {
    let name = last_segment(name);
    let sizes = name.split(['-', '_', ':']).filter_map(|word| {
        let count = word.strip_suffix('b')?;
        let (experts, each) = count.split_once('x').unwrap_or(("1", count));
        Some(experts.parse::<f64>().ok()? * each.parse::<f64>().ok()?)
    });
    let strong = match sizes.reduce(f64::max) {
        Some(billions) => billions >= STRONG_BILLIONS,
        None => STRONG_MARKS.iter().any(|mark| name.contains(mark)),
    };
    if strong { Tier::Strong } else { Tier::Fast }
}

pub(crate) fn could_chat(name: &str) -> bool {
    let name = last_segment(name);
    !NOT_FOR_CHAT.iter().any(|mark| name.contains(mark))
}

fn last_segment(name: &str) -> String {
    name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_family_and_tier() {
        for (name, family, tier) in [
            ("openai/gpt-oss-120b", "gpt-oss", Tier::Strong),
            ("gpt-oss:20b", "gpt-oss", Tier::Fast),
            ("qwen/qwen3-235b-a22b:free", "qwen", Tier::Strong),
            ("qwen2.5:1.5b", "qwen", Tier::Fast),
            ("Mixtral-8x22B", "mistral", Tier::Strong),
            ("mistral-large-latest", "mistral", Tier::Strong),
            ("deepseek/llama-pro-8b", "llama", Tier::Fast),
            ("gpt-5-mini", "openai", Tier::Fast),
            ("acme/Falcon_3", "falcon", Tier::Fast),
        ] {
            assert_eq!((guess_family(name).as_str(), guess_tier(name)), (family, tier), "{name}");
        }
    }
}
