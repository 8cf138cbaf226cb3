//! An OpenAI-compatible provider on loopback, which records what it is sent.

mod entry;
mod hold;
mod http;
mod limit;
mod reply;
mod request;
mod script;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;

pub use entry::Entry;
pub use hold::Hold;
pub use limit::Limit;
pub use reply::Reply;
pub use request::Request;
pub use script::Script;

use crate::Clock;
use hold::{Fate, Trap};

pub struct Provider {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    script: Script,
    clock: Option<Clock>,
    limits: Vec<Limit>,
    traps: Vec<Trap>,
    requests: Vec<Request>,
    refusals: usize,
    is_offline: bool,
}

impl Provider {
    pub fn playing(script: Script) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::new(Mutex::new(State { script, ..State::default() }));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || accept(&listener, &shared));
        Self { address, state }
    }

    pub fn on(self, clock: &Clock) -> Self {
        self.state.lock().clock = Some(clock.clone());
        self
    }

    pub fn enforcing(self, limit: Limit) -> Self {
        self.state.lock().limits.push(limit);
        self
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Its entry in `config.yaml`, with no models yet.
    pub fn entry(&self, id: &str) -> Entry {
        Entry::new(id, &self.url())
    }

    /// Keeps the first request that `matches` waiting, before the script sees it.
    pub fn hold(&self, matches: impl Fn(&Request) -> bool + Send + 'static) -> Hold {
        let (hold, trap) = hold::pair(matches);
        self.state.lock().traps.push(trap);
        hold
    }

    /// Keeps the request of this number waiting. The first is 1.
    pub fn hold_call(&self, number: usize) -> Hold {
        self.hold(move |request| request.number == number)
    }

    /// While it is offline, it hangs up on everyone unheard.
    pub fn set_offline(&self, is_offline: bool) {
        self.state.lock().is_offline = is_offline;
    }

    /// Every chat request so far, answered or not.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().requests.clone()
    }

    pub fn requests_by(&self, agent: &str) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.agent() == agent).collect()
    }

    pub fn calls(&self) -> usize {
        self.state.lock().requests.len()
    }

    /// How many requests broke a [`Limit`].
    pub fn refusals(&self) -> usize {
        self.state.lock().refusals
    }
}

impl Drop for Provider {
    /// Wakes the listener, which then finds the state gone.
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.state));
        TcpStream::connect(self.address).ok();
    }
}

fn accept(listener: &TcpListener, state: &Weak<Mutex<State>>) {
    for stream in listener.incoming().flatten() {
        let Some(state) = state.upgrade() else { return };
        if !state.lock().is_offline {
            thread::spawn(move || serve(stream, &state));
        }
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) {
    let Some(received) = http::receive(&mut stream) else { return };
    if received.path.ends_with("/models") {
        let models = json!({ "data": [{ "id": "ash" }, { "id": "birch" }] });
        return http::send(&mut stream, &http::Response::json(200, &models));
    }
    let (request, trap, refusal) = state.lock().admit(received);
    if trap.is_some_and(|trap| trap.spring() == Fate::Lost) {
        return;
    }
    let reply = refusal.unwrap_or_else(|| state.lock().script.reply_to(&request));
    http::send(&mut stream, &reply.response_to(&request));
}

impl State {
    fn admit(&mut self, received: http::Received) -> (Request, Option<Trap>, Option<Reply>) {
        let request = Request {
            number: self.requests.len() + 1,
            at: self.clock.as_ref().map_or_else(Timestamp::now, Clock::now),
            headers: received.headers,
            body: serde_json::from_slice(&received.body).unwrap_or_default(),
        };
        let refusal = self.limits.iter().find_map(|limit| limit.refusal(&request, &self.requests));
        self.refusals += usize::from(refusal.is_some());
        self.requests.push(request.clone());
        let trap = self.traps.iter().position(|trap| trap.catches(&request));
        (request, trap.map(|index| self.traps.remove(index)), refusal)
    }
}
