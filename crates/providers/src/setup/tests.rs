use serde_json::{Value, json};

use super::*;
use crate::listing::listed_model;

fn new(preset: &str) -> NewProvider {
    NewProvider { preset: preset.to_owned(), ..NewProvider::default() }
}

fn listing(ids: &[&str]) -> Vec<ListedModel> {
    ids.iter().map(|id| listed_model(&json!({"id": id, "context_length": 9000})).unwrap()).collect()
}

/// The entry that `provider add` makes from this listing.
fn discovered(preset: &str, entries: &[Value]) -> ProviderConfig {
    let mut config = new(preset).to_config().unwrap();
    discover(&mut config, &entries.iter().filter_map(listed_model).collect::<Vec<_>>());
    config
}

fn names(config: &ProviderConfig) -> Vec<&str> {
    config.models.iter().map(|model| model.name.as_str()).collect()
}

#[test]
fn a_mistake_is_told_with_its_fix() {
    let error = |new: NewProvider| new.to_config().unwrap_err().to_string();
    assert!(error(new("grok")).contains("one of: groq, gemini"));
    assert!(error(new("custom")).contains("--base-url"));
    assert!(error(new("cloudflare")).contains("--param account_id="));
    assert!(
        error(NewProvider { base_url: Some("localhost:80".into()), ..new("custom") })
            .contains("not an http")
    );
    assert!(
        error(NewProvider { id: Some("a/b".into()), ..new("groq") }).contains("letters, digits")
    );
}

#[test]
fn named_models_replace_the_presets_and_keep_its_figures() {
    let models = vec!["openai/gpt-oss-20b".to_owned(), "llama-70b".to_owned()];
    let config =
        NewProvider { id: Some("work".into()), models, ..new("Groq") }.to_config().unwrap();
    assert_eq!((config.preset.as_str(), config.key_ref.as_deref()), ("groq", Some("work")));
    let facts: Vec<_> = config
        .models
        .iter()
        .map(|model| (model.priority, model.tpm, model.family.as_deref()))
        .collect();
    assert_eq!(facts, [(Some(10), Some(8000), Some("gpt-oss")), (Some(20), None, Some("llama"))]);
}

#[test]
fn discovery_keeps_six_free_chat_models() {
    let mut config = new("openrouter").to_config().unwrap();
    let mut listed = listing(&[
        "a:free", "b", "c:free", "d:free", "e:free", "f:free", "g:free", "h:free", "i:free",
    ]);
    listed[0].chats = false;
    assert_eq!(
        discover(&mut config, &listed),
        ["c:free", "d:free", "e:free", "f:free", "g:free", "h:free"]
    );
    assert_eq!(config.models[0].context_window, Some(9000));
}

#[test]
fn a_refresh_leaves_the_owners_limits_alone() {
    let mut config = new("groq").to_config().unwrap();
    config.models.truncate(2);
    config.models[0].tpm = Some(1);
    let change = refresh(&config, &listing(&["dear", "openai/gpt-oss-20b", "qwen/qwen3.8-27b"]));
    assert_eq!(
        [change.added, change.vanished, change.others],
        [["openai/gpt-oss-20b"], ["openai/gpt-oss-120b"], ["dear"]]
    );
    let vanished = ModelConfig { enabled: false, ..config.models[1].clone() };
    assert_eq!(change.config.models[..2], [config.models[0].clone(), vanished]);
    assert_eq!(refresh(&config, &[]).config, config);
}

#[test]
fn models_are_chosen_by_what_the_listing_says_and_not_by_alphabet() {
    let entry = |id: &str, more: Value| {
        let mut entry =
            json!({"id": id, "context_length": 128_000, "supported_parameters": ["tools"]});
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    let entries = [
        entry("a/priced-900b:free", json!({"pricing": {"prompt": "0.1"}})),
        entry("b/toolless-900b:free", json!({"supported_parameters": ["seed"]})),
        entry("c/leaving-900b:free", json!({"expiration_date": "2020-01-01"})),
        entry("d/cramped-900b:free", json!({"context_length": 4096})),
        entry("e/tiny-1.7b:free", json!({})),
        entry("f/nameless:free", json!({"pricing": {"prompt": "0", "completion": "0"}})),
        entry("g/roomy:free", json!({"context_length": 1_000_000})),
        entry("h/modest:free", json!({"hugging_face_id": "h/Modest-120B-A5B"})),
        entry("z/vast-550b-a55b:free", json!({"expiration_date": "2999-01-01"})),
    ];
    let config = discovered("openrouter", &entries);
    let initials: String = names(&config).iter().map(|name| &name[..1]).collect();
    assert_eq!(initials, "zhgfed");
    assert_eq!(config.models[1].tier, Some(cadre_org::Tier::Strong));
    assert_eq!(discovered("openrouter", &entries[1..2]).models[0].protocol, Some(Protocol::Json));
}

#[test]
fn a_default_effort_that_is_high_is_lowered_to_one_that_the_model_takes() {
    for (reasoning, effort) in [
        (json!({"default_effort": "high"}), Some("medium")),
        (json!({"default_effort": "max", "supported_efforts": ["max", "low"]}), Some("low")),
        (json!({"default_effort": "high", "supported_efforts": ["high"]}), None),
        (json!({"default_effort": "high", "default_enabled": false}), None),
        (json!({"default_effort": "medium"}), None),
    ] {
        let config = discovered("openrouter", &[json!({"id": "m:free", "reasoning": reasoning})]);
        assert_eq!(config.models[0].reasoning_effort.as_deref(), effort, "{reasoning}");
    }
}

#[test]
fn a_local_ollama_gets_what_was_pulled_and_nothing_that_leaves_the_machine() {
    let pulled = ["a:1b", "gpt-oss:120b-cloud", "kimi:cloud", "nomic-embed-text", "qwen3:14b"];
    assert_eq!(names(&discovered("ollama", &pulled.map(|id| json!(id)))), ["qwen3:14b", "a:1b"]);
}

#[test]
fn a_refresh_keeps_free_models_and_adds_no_paid_one() {
    for (preset, listed) in [("zai", listing(&["glm-5"])), ("ollama-cloud", listing(&["glm-5"]))] {
        let config = new(preset).to_config().unwrap();
        let change = refresh(&config, &listed);
        assert_eq!((change.added.len(), change.others.len()), (0, 1));
        assert_eq!(change.vanished.is_empty(), preset == "zai");
    }
}
