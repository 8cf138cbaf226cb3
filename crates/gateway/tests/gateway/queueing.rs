//! Reserving, waiting and taking turns.

use futures_util::future::{join, join_all};

use crate::*;

#[tokio::test]
async fn a_call_is_stored_before_it_is_sent_and_settled_to_its_real_cost() {
    let server = Server::gated().await;
    let rig =
        Rig::new([provider("p", &server, [ModelConfig { tpd: Some(100_000), ..strong("m") }])]);
    let crash_meanwhile = async {
        server.has_seen(1).await;
        assert!(rig.restarted().await.bucket(Unit::Tokens).used > 500);
        server.gate.add_permits(1);
    };
    join(rig.call(), crash_meanwhile).await.0.unwrap();

    assert_eq!(server.seen()[0].authorization, format!("Bearer {KEY}"));
    assert_eq!(rig.restarted().await.bucket(Unit::Tokens).used, 25);
    assert_eq!(
        rig.usage().await,
        Tally { calls: 1, prompt_tokens: 20, completion_tokens: 5, memory_tokens: 0 }
    );
}

#[tokio::test]
async fn a_spent_day_moves_to_another_model_and_then_parks() {
    let server = Server::agreeable().await;
    let once = |model| ModelConfig { rpd: Some(1), ..model };
    let rig = Rig::new([provider("p", &server, [once(fast("small")), once(strong("big"))])]);
    assert_eq!([rig.call().await.unwrap(), rig.call().await.unwrap()], ["p/big", "p/small"]);
    let (cause, wait) = parked(rig.restarted().await.call().await);
    assert_eq!((cause, wait.unwrap() > Duration::from_secs(86_000)), (WaitCause::DailyQuota, true));
    assert_eq!(server.seen().len(), 2);
}

#[tokio::test]
async fn a_minute_bucket_parks_a_run_that_will_not_wait() {
    let server = Server::agreeable().await;
    let mut rig = Rig::new([provider("p", &server, [ModelConfig { rpm: Some(1), ..strong("m") }])]);
    rig.call().await.unwrap();
    rig.change(|config| config.settings.max_wait = Duration::from_secs(1));
    assert_eq!(parked(rig.call().await).0, WaitCause::MinuteQuota);
}

#[tokio::test]
async fn a_run_with_many_calls_takes_turns_with_the_others() {
    let server = Server::agreeable().await;
    let mut rig = Rig::new([provider("p", &server, [strong("m")])]);
    rig.change(|config| config.settings.max_concurrency = Some(1));
    let runs = ["a", "a", "a", "a", "b", "b", "c"];
    let calls = join_all(runs.map(|run| rig.call_as(run, Words::fixed(run, 1)))).await;
    assert!(calls.iter().all(Result::is_ok));
    assert_eq!(server.seen().iter().map(|seen| seen.prompt()).collect::<String>(), "aabcaba");
}

#[tokio::test]
async fn small_requests_do_not_overtake_a_large_one_that_waits_for_a_refill() {
    let server =
        Server::start(|number, _| Response::counting(if number == 0 { 59_000 } else { 20 })).await;
    let model = ModelConfig { tpm: Some(60_000), ..strong("m") };
    let rig =
        Rig::new([ProviderConfig { preset: "groq".to_owned(), ..provider("p", &server, [model]) }]);
    rig.call().await.unwrap();
    let large = rig.call_as("a", Words::fixed("large", 1200));
    let (large, small) = join(large, rig.call_as("b", Words::fixed("small", 1))).await;
    assert!(large.is_ok() && small.is_ok());
    assert!(server.seen()[1].prompt().starts_with("large"));
}

#[tokio::test]
async fn concurrency_is_counted_for_each_provider() {
    let server = Server::gated().await;
    let mut rig = Rig::new(["p", "q", "r", "s"].map(|id| provider(id, &server, [strong(id)])));
    rig.change(|config| config.settings.max_concurrency = Some(1));
    let release = async {
        server.has_seen(4).await;
        let mut busy = server.models();
        busy.sort();
        assert_eq!(busy, ["p", "q", "r", "s"]);
        server.gate.add_permits(5);
    };
    let (calls, ()) = join(join_all((0..5).map(|_| rig.call())), release).await;
    assert!(calls.iter().all(Result::is_ok));
}

#[tokio::test]
async fn cancelled_calls_free_their_slot_and_place_and_only_a_sent_one_is_charged() {
    let server = Server::gated().await;
    let mut rig = Rig::new([provider("p", &server, [ModelConfig { rpd: Some(9), ..strong("m") }])]);
    rig.change(|config| config.settings.max_concurrency = Some(1));
    tokio::select! {
        _ = join(rig.call(), rig.call()) => panic!("the server answered"),
        () = server.has_seen(1) => {}
    }
    assert_eq!((rig.bucket(Unit::InFlight).used, rig.bucket(Unit::Requests).used), (0, 1));
    let line = rig.ledger().await.remove(0);
    assert_eq!((line.tally.calls, line.cut_short), (1, 1));
    assert!(line.tally.prompt_tokens >= 10, "{line:?}");
    server.gate.add_permits(2);
    rig.call().await.unwrap();
}

#[tokio::test]
async fn too_long_in_the_queue_parks_a_run() {
    let server = Server::gated().await;
    let mut rig = Rig::new([provider("p", &server, [strong("m")])]);
    rig.change(|config| {
        config.settings.max_concurrency = Some(1);
        config.settings.max_total_wait = Duration::from_millis(50);
    });
    let second = async {
        assert!(matches!(parked(rig.call().await), (WaitCause::Busy, Some(_))));
        server.gate.add_permits(1);
    };
    join(rig.call(), second).await.0.unwrap();
}

#[tokio::test]
async fn a_waiting_call_takes_a_provider_that_is_added_meanwhile() {
    let server = Server::agreeable().await;
    let rig = Rig::new([provider("p", &server, [ModelConfig { rpm: Some(1), ..strong("m") }])]);
    rig.call().await.unwrap();
    let changes = rig.gateway.changes();
    let add = async {
        let waiting = rig.notices.lock().pop();
        assert!(matches!(
            waiting,
            Some(Notice::Waiting { cause: WaitCause::MinuteQuota, until: Some(_), .. })
        ));
        let mut config = rig.config.clone();
        config.providers.push(provider("q", &server, [strong("m")]));
        rig.gateway.reconfigure(&config);
    };
    assert_eq!(join(rig.call(), add).await.0.unwrap(), "q/m");
    assert!(changes.has_changed().unwrap());
}
