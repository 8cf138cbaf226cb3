use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;

/// The raw draft of each chat that someone is attached to.
#[derive(Default)]
pub(crate) struct Audiences(Mutex<HashMap<String, watch::Sender<String>>>);

impl Audiences {
    pub(crate) fn join(&self, chat: &str) -> watch::Receiver<String> {
        self.0.lock().entry(chat.to_owned()).or_default().subscribe()
    }

    pub(crate) fn leave(&self, chat: &str, member: Option<watch::Receiver<String>>) {
        let mut audiences = self.0.lock();
        drop(member);
        if audiences.get(chat).is_some_and(watch::Sender::is_closed) {
            audiences.remove(chat);
        }
    }

    pub(crate) fn has(&self, chat: &str) -> bool {
        self.0.lock().contains_key(chat)
    }

    pub(crate) fn extend_draft(&self, chat: &str, more: &str) {
        if let Some(draft) = self.0.lock().get(chat) {
            draft.send_modify(|draft| draft.push_str(more));
        }
    }

    pub(crate) fn clear_draft(&self, chat: &str) {
        if let Some(draft) = self.0.lock().get(chat) {
            draft.send_replace(String::new());
        }
    }
}
