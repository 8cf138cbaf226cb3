//! Keeping a call in flight for as long as a test needs.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::Request;
use crate::wait_until;

/// Dropping it hangs up on the request, which the script then never sees.
pub struct Hold {
    arrival: Receiver<()>,
    release: Sender<()>,
}

impl Hold {
    #[track_caller]
    pub fn wait_for_call(&self) {
        wait_until("the held call", || self.arrival.try_recv().is_ok());
    }

    pub fn release(self) {
        self.release.send(()).ok();
    }
}

/// The provider's end of a [`Hold`].
pub(super) struct Trap {
    matches: Box<dyn Fn(&Request) -> bool + Send>,
    arrival: Sender<()>,
    release: Receiver<()>,
}

#[derive(PartialEq)]
pub(super) enum Fate {
    Released,
    Lost,
}

impl Trap {
    pub(super) fn catches(&self, request: &Request) -> bool {
        (self.matches)(request)
    }

    /// Blocks until the test decides.
    pub(super) fn spring(self) -> Fate {
        self.arrival.send(()).ok();
        self.release.recv().map_or(Fate::Lost, |()| Fate::Released)
    }
}

pub(super) fn pair(matches: impl Fn(&Request) -> bool + Send + 'static) -> (Hold, Trap) {
    let ((arrived, arrival), (release, released)) = (channel(), channel());
    (
        Hold { arrival, release },
        Trap { matches: Box::new(matches), arrival: arrived, release: released },
    )
}
