//! A chat's events and drafts as a stream. The chat works for as long as one is open.

use std::sync::Arc;

use cadre_client::v1::{self, attach_chat_response::News};
use cadre_engine::Attachment;
use cadre_store::Run;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};

use super::watch::Cursor;
use super::wire::Wire;
use super::{chats, status};
use crate::daemon::Daemon;
use crate::error::{Error, Result};

struct Listener {
    cursor: Cursor,
    attachment: Attachment,
    has_caught_up: bool,
}

pub(super) async fn news(
    daemon: &Arc<Daemon>,
    request: v1::AttachChatRequest,
) -> Result<BoxStream<'static, tonic::Result<v1::AttachChatResponse>>> {
    let Run { id, chat, demo, .. } = chats::find(daemon, &request.chat_id).await?;
    // A daemon that has restarted has forgotten the keys, and the provider that they made.
    chats::receive(daemon, request.environment, &chat.unwrap_or_default().settings, demo)?;
    let listener = Listener {
        attachment: daemon.engine.attach(&id).await?,
        cursor: Cursor::new(daemon, id, request.after_seq),
        has_caught_up: false,
    };
    let news = stream::try_unfold(listener, |mut listener| async {
        let news = match listener.next().await {
            Err(Error::Store(cadre_store::Error::Missing { .. })) => return Ok(None),
            news => Some(news?),
        };
        Ok(Some((v1::AttachChatResponse { chat_id: listener.cursor.run.clone(), news }, listener)))
    });
    Ok(news.map_err(|error: Error| status::of(&error, str::to_owned)).boxed())
}

impl Listener {
    async fn next(&mut self) -> Result<News> {
        loop {
            if let Some(event) = self.cursor.next_stored().await? {
                return Ok(News::Event(event.wire()));
            }
            if !std::mem::replace(&mut self.has_caught_up, true) {
                return Ok(News::CaughtUp(v1::CaughtUp {}));
            }
            tokio::select! {
                biased;
                changed = self.cursor.changed() => changed?,
                text = self.attachment.next_draft() => return Ok(News::Draft(v1::Remark { text })),
            }
        }
    }
}
