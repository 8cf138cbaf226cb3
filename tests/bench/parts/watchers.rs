//! Whether watchers, one of which has stopped reading, slow a run or swell the daemon.

use std::time::Duration;

use cadre_tests::{Cadre, Provider, Reply, Running, Script, Signal, wait_until};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::measure::{memory, peak_memory};
use super::table::{Table, megabytes, ratio, time};

const STEPS: usize = 20;
const CALLS_IN_A_STEP: usize = 10;
const TIME_TO_REPLY: Duration = Duration::from_millis(50);

struct Figures {
    took: Duration,
    memory_before: u64,
    peak_memory: u64,
}

pub(super) fn measure() -> Table {
    let heads = &["Watchers", "Time", "Against none", "Memory at the start", "Peak memory"];
    let mut table = Table::new("Watchers", heads);
    let (alone, watched) = (run_watched_by(0), run_watched_by(50));
    for (label, figures) in [("None", &alone), ("50, one stalled", &watched)] {
        table.row(&[
            &label,
            &time(figures.took),
            &ratio(figures.took, alone.took),
            &megabytes(figures.memory_before),
            &megabytes(figures.peak_memory),
        ]);
    }
    table
}

fn run_watched_by(count: usize) -> Figures {
    let provider = talkative_provider();
    let first = provider.hold_call(1);
    let cadre = Cadre::using(&provider);
    cadre.add_org("diarist", org());
    cadre.ctl(&["run", "diarist", "Keep a diary", "--detach"]).succeeds();
    first.wait_for_call();
    let watchers: Vec<_> = (0..count).map(|_| cadre.spawn(&["watch", "last", "--json"])).collect();
    watchers.iter().for_each(|watcher| watcher.wait_for_text("\"seq\""));
    let stalled = watchers.first();
    stalled.inspect(|watcher| watcher.signal(Signal::STOP));
    let daemon = cadre.daemon();
    let (memory_before, began) = (memory(daemon), Timestamp::now());

    first.release();
    for step in 1..=STEPS {
        wait_until("the next step", || provider.calls() >= step * CALLS_IN_A_STEP);
    }
    let took = provider.requests().last().unwrap().at.duration_since(began).unsigned_abs();
    cadre.wait_for_status("succeeded");
    let figures = Figures { took, memory_before, peak_memory: peak_memory(daemon) };

    stalled.inspect(|watcher| watcher.signal(Signal::CONT));
    let everything = cadre.ctl(&["watch", "last", "--json"]).stdout;
    for watcher in watchers.into_iter().map(Running::finish) {
        assert!(watcher.stdout == everything, "a watcher missed events");
    }
    figures
}

/// Each step writes pages and then answers at length, so that there is much to send to watchers.
fn talkative_provider() -> Provider {
    Provider::playing(Script::default().rule(|request| {
        std::thread::sleep(TIME_TO_REPLY);
        Some(match request.number % CALLS_IN_A_STEP {
            0 => Reply::say("The day was long and little happened. ".repeat(100)),
            _ => Reply::write(&format!("page-{}.txt", request.number), "A page.\n"),
        })
    }))
}

fn org() -> String {
    let steps: Value =
        (0..STEPS).map(|_| json!({ "agent": "diarist", "task": "{goal}" })).collect();
    format!(
        "agents: [{{id: diarist, role: Diarist, tools: [write_file], max_turns: 30}}]
budget: {{max_calls: 1000, max_tokens: 5000000}}
workflow: {steps}
"
    )
}
