//! Which key a call is spent on, and how large a reply it asks for.

use serde_json::json;

use crate::*;

#[tokio::test]
async fn a_large_prompt_goes_to_the_large_window_and_a_short_one_to_the_many_requests() {
    let server = Server::agreeable().await;
    let few = ModelConfig { rpd: Some(20), tpm: Some(250_000), ..strong("few") };
    let many = ModelConfig { rpd: Some(1000), tpm: Some(8000), ..strong("many") };
    for [first, second] in [[&few, &many], [&many, &few]] {
        let first = ModelConfig { priority: Some(1), ..first.clone() };
        let rig = Rig::new([provider("p", &server, [first, second.clone()])]);
        assert_eq!(rig.call_as("run", Words::up_to(40_000)).await.unwrap(), "p/few");
        assert_eq!(rig.call_as("run", Words::up_to(2000)).await.unwrap(), "p/many");
    }
}

#[tokio::test]
async fn a_scarce_request_is_not_saved_by_paying_or_by_drawing_on_an_unknown_allowance() {
    let server = Server::agreeable().await;
    let scarce = ModelConfig { rpd: Some(20), priority: Some(1), ..strong("m") };
    for (preset, rpm, first) in
        [("openai", Some(500), "p/m"), ("mistral", None, "p/m"), ("mistral", Some(30), "q/m")]
    {
        let other = provider("q", &server, [ModelConfig { rpm, ..strong("m") }]);
        let other = ProviderConfig { preset: preset.into(), ..other };
        let rig = Rig::new([provider("p", &server, [scarce.clone()]), other]);
        assert_eq!(rig.call().await.unwrap(), first, "{preset} {rpm:?}");
    }
}

#[tokio::test]
async fn what_a_model_needs_for_thinking_is_remembered_and_added_within_its_room() {
    let server = Server::start(|_, _| {
        let choice = json!({"message": {"content": "done", "reasoning": "word ".repeat(900)}});
        Response::json(200, json!({"choices": [choice]}))
    })
    .await;
    let mut rig = Rig::new([provider("p", &server, [strong("m")])]);
    rig.call().await.unwrap();
    rig = rig.restarted().await;
    rig.call().await.unwrap();
    rig.change(|config| config.providers[0].models[0].context_window = Some(1400));
    rig.call().await.unwrap();
    let asked: Vec<_> =
        server.seen().iter().map(|it| it.body["max_tokens"].as_u64().unwrap()).collect();
    assert!(matches!(asked[..], [500, 1700, 501..1400]), "{asked:?}");
}

#[tokio::test]
async fn a_model_that_is_known_to_think_has_room_for_it_from_the_first_call() {
    let server = Server::agreeable().await;
    let zai =
        ProviderConfig { preset: "zai".into(), ..provider("p", &server, [fast("glm-4.5-flash")]) };
    Rig::new([zai]).call().await.unwrap();
    assert_eq!(server.seen()[0].body["max_tokens"], 3000);
}
