use cadre_client::v1;
use tonic::Code;

use crate::rig::*;

fn custom(server: &Server, key: &str) -> v1::AddProviderRequest {
    v1::AddProviderRequest {
        preset: "custom".to_owned(),
        id: "mock".to_owned(),
        base_url: format!("{}/v1", server.url),
        key: key.to_owned(),
        ..Default::default()
    }
}

#[tokio::test]
async fn a_provider_is_saved_only_with_a_good_key_which_reaches_no_file() {
    let ((rig, client), server) = (Rig::started().await, Server::start().await);
    let mut providers = client.providers();
    assert_refused(
        providers.add_provider(custom(&server, "")).await,
        Code::Unauthenticated,
        "needs a key",
    );
    let wrong = providers.add_provider(custom(&server, "the-wrong-one")).await;
    assert_refused(wrong, Code::FailedPrecondition, "Invalid API key");
    assert_eq!(rig.read("config.yaml"), QUIET);

    let added = providers.add_provider(custom(&server, KEY)).await.unwrap().into_inner();
    let provider = added.provider.unwrap();
    assert_eq!(
        provider.models.iter().map(|model| &model.name).collect::<Vec<_>>(),
        ["big", "small"]
    );
    assert_eq!(provider.key.unwrap().source(), v1::KeySource::Client);
    assert!(added.notes.concat().contains("until the daemon stops"), "{:?}", added.notes);
    assert!(rig.read("config.yaml").contains("desktop: false") && !rig.any_file_holds(KEY));
    assert_refused(
        providers.add_provider(custom(&server, KEY)).await,
        Code::AlreadyExists,
        "provider key mock",
    );
}

#[tokio::test]
async fn models_are_changed_refreshed_and_removed() {
    let ((rig, client), server) = (Rig::started().await, Server::start().await);
    rig.write("config.yaml", &server.provider_yaml());
    let mut providers = client.providers();
    let model = |name: &str| v1::SetModelRequest {
        provider_id: "mock".to_owned(),
        model: name.to_owned(),
        ..Default::default()
    };

    let changed = providers
        .set_model(v1::SetModelRequest { rpm: Some(7), rpd: Some(0), ..model("big") })
        .await;
    let changed = changed.unwrap().into_inner().model.unwrap();
    assert_eq!((changed.rpm, changed.rpd), (Some(7), None));
    let quota = client.quota().get_quota(v1::GetQuotaRequest {}).await.unwrap().into_inner();
    let limits: Vec<_> = quota
        .standings
        .iter()
        .flat_map(|standing| &standing.buckets)
        .map(|bucket| bucket.limit)
        .collect();
    assert_eq!(limits, [7]);

    providers.set_model(model("retired")).await.unwrap();
    let environment = environment(&[("CADRE_KEY_MOCK", KEY)]);
    let refresh = v1::RefreshModelsRequest { apply: true, environment, ..Default::default() };
    let change = providers.refresh_models(refresh).await.unwrap().into_inner().changes.remove(0);
    assert_eq!([change.added, change.gone], [["small"], ["retired"]]);

    providers.set_model(v1::SetModelRequest { remove: true, ..model("retired") }).await.unwrap();
    let typo = providers.set_model(v1::SetModelRequest { remove: true, ..model("smal") }).await;
    assert_refused(typo, Code::NotFound, "Did you mean `small`?");
    assert!(!rig.read("config.yaml").contains("retired"));
}

#[tokio::test]
async fn only_free_presets_are_added_from_the_environment() {
    let (_rig, client) = Rig::started().await;
    let environment =
        environment(&[("GROQ_API_KEY", KEY), ("OPENAI_API_KEY", KEY), ("GEMINI_API_KEY", "")]);
    let request = v1::AddProvidersFromEnvironmentRequest { environment, test: false };
    let outcome =
        client.providers().add_providers_from_environment(request).await.unwrap().into_inner();
    assert_eq!(outcome.added.iter().map(|provider| &provider.id).collect::<Vec<_>>(), ["groq"]);
    assert_eq!(
        outcome.skipped.iter().map(|skipped| &skipped.preset).collect::<Vec<_>>(),
        ["openai"]
    );
}
