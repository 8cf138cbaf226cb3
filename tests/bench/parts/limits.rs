//! What it costs the daemon to refuse an input that is far past a limit.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread;

use cadre_client::{Client, Home, v1};
use cadre_tests::*;
use serde_json::json;

use super::measure::{cpu, memory, peak_memory};
use super::table::{Table, megabytes, time};

const MIB: usize = 1 << 20;
const CLERK: &str = "agents: [{id: clerk, role: Clerk}]\n";

pub(super) fn measure() -> Table {
    let mut table = Table::new("Past a limit", &["Input", "CPU", "More memory"]);
    let mut row = |input: &str, providers: Vec<Entry>, attempt: &dyn Fn(&Cadre)| {
        let cadre = Cadre::new(providers);
        let daemon = cadre.start_daemon();
        let before = (cpu(daemon), memory(daemon));
        attempt(&cadre);
        let growth = peak_memory(daemon).saturating_sub(before.1);
        table.row(&[&input, &time(cpu(daemon) - before.0), &megabytes(growth)]);
    };

    for (input, text, refusal) in orgs() {
        row(input, Vec::new(), &|cadre| {
            write(cadre.file("org.yaml"), &text);
            cadre.ctl(&["org", "validate", "org.yaml"]).exits(1).says(refusal);
        });
    }
    row("A goal of 600 KB", Vec::new(), &|cadre| {
        let run = ["run", "solo", "-", "--demo"];
        cadre.ctl_with_input(&run, &"a".repeat(2_000_000)).exits(1).says("1 MiB");
    });
    row("A request of 300 MiB", Vec::new(), &send_huge_request);
    for (input, body) in replies() {
        row(input, vec![flooding_with(body)], &|cadre| {
            cadre.add_org("clerk", format!("{CLERK}workflow: [{{agent: clerk, task: Speak}}]"));
            cadre.spawn(&["run", "clerk", "Speak"]).wait_for_text("past the limits");
        });
    }
    row("A check that prints 200 MB", Vec::new(), &|cadre| {
        let check = "checks: [{name: loud, command: [sh, -c, 'yes | head -c 200000000']}]";
        let step = "workflow: [{builder: clerk, task: Speak, checks: [loud]}]";
        cadre.add_org("loud", format!("{CLERK}{check}\n{step}"));
        cadre.ctl(&["run", "loud", "Speak", "--demo", "--allow-exec", "--no-sandbox"]).succeeds();
    });
    table
}

/// Each with the words that refuse it.
fn orgs() -> [(&'static str, String, &'static str); 4] {
    let level = |n: usize| format!("- &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let aliases = "- &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
    [
        ("An org of 300 MiB", "#".repeat(300 * MIB), "larger than 1 MiB"),
        ("An org of a million `[`", "[".repeat(1_000_000), "nested more than"),
        ("An org of 500,000 values", format!("[{}]", "a,".repeat(500_000)), "100000 values"),
        ("An org of 9¹¹ values through aliases", aliases, "100000 values"),
    ]
}

fn replies() -> [(&'static str, String); 5] {
    let message = |bytes| json!({ "choices": [{ "message": { "content": "a".repeat(bytes) } }] });
    let stream = |event: &str| format!("data: {event}\n\n").repeat(80 * MIB / event.len());
    // It counts, as one that repeated itself would be stopped early.
    let event = |digit: u8| {
        let delta = json!({ "content": char::from(digit) });
        format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }))
    };
    let digits = (0_u32..).flat_map(|number| number.to_string().into_bytes());
    let counting = digits.take(80 * MIB / event(b'0').len()).map(event).collect();
    [
        ("A reply of 200 MiB", message(200 * MIB).to_string()),
        ("A reply with 7 MiB of text", message(7 * MIB).to_string()),
        ("A reply with 7 MiB of `[0],`", format!("{{\"a\":[{}0]}}", "[0],".repeat(7 * MIB / 4))),
        ("A stream of 80 MiB, a letter at a time", counting),
        ("A stream of 80 MiB of empty events", stream(r#"{"choices":[]}"#)),
    ]
}

/// A provider that gives this answer to its first call.
fn flooding_with(body: String) -> Entry {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let entry = Entry::new("flood", &format!("http://{}/v1", listener.local_addr().unwrap()));
    thread::spawn(move || {
        let (mut caller, _) = listener.accept().unwrap();
        assert_ne!(caller.read(&mut vec![0; MIB]).unwrap(), 0);
        let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", body.len());
        // The daemon hangs up once it has had enough.
        caller.write_all(head.as_bytes()).and_then(|()| caller.write_all(body.as_bytes())).ok();
        std::io::copy(&mut caller, &mut std::io::sink()).ok();
    });
    entry.model("ash", json!({}))
}

fn send_huge_request(cadre: &Cadre) {
    let refusal = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = Client::connect(&Home::at(cadre.home()).unwrap()).await.unwrap();
        let spec = Some(v1::RunSpec { goal: "a".repeat(300 * MIB), ..Default::default() });
        client.runs().start_run(v1::StartRunRequest { spec }).await.unwrap_err()
    });
    assert_has!(refusal.message(), "too large");
}
