//! A tool of an MCP server. Its server checks the arguments.

use cadre_store::{About, Call};
use futures_util::FutureExt;

use super::{Action, Outcome, refused};
use crate::text::clip_middle;
use crate::{Flow, Host, Refusable};

/// The most of a reply that is stored. A smaller window is shown less of it.
const REPLY_BYTES: usize = 48_000;

pub(super) async fn prepare<'a>(host: &'a dyn Host, call: &Call) -> Flow<Action<'a>> {
    Ok(match host.prepare_mcp_call(call).await? {
        Ok(call) => Action::Once(call.map(|reply| reply.map(shown)).boxed()),
        Err(why) => refused(why).into(),
    })
}

fn shown(reply: Refusable<String>) -> Outcome {
    match reply {
        Ok(text) if text.trim().is_empty() => Outcome::Text("Done.".to_owned(), About::Lookup),
        Ok(text) => Outcome::Text(clip_middle(&text, REPLY_BYTES), About::Lookup),
        Err(text) => refused(clip_middle(&text, REPLY_BYTES)),
    }
}
