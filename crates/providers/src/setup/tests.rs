use super::*;

fn new(preset: &str) -> NewProvider {
    NewProvider { preset: preset.to_owned(), ..NewProvider::default() }
}

fn listing(ids: &[&str]) -> Vec<ListedModel> {
    ids.iter()
        .map(|id| ListedModel { id: (*id).to_owned(), context_window: Some(9000), chats: true })
        .collect()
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
    let change = refresh(&config, &listing(&["dear", "openai/gpt-oss-120b", "qwen/qwen3.8-27b"]));
    assert_eq!(
        [change.added, change.vanished, change.others],
        [["qwen/qwen3.8-27b"], ["openai/gpt-oss-20b"], ["dear"]]
    );
    let vanished = ModelConfig { enabled: false, ..config.models[1].clone() };
    assert_eq!(change.config.models[..2], [config.models[0].clone(), vanished]);
    assert_eq!(refresh(&config, &[]).config, config);
}
