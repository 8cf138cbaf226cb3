//! Conversations with one agent. `events::attach` has their stream.

use axum::Json;
use cadre_client::{Client, v1};
use serde::Deserialize;
use serde_json::json;

use super::start::Privacy;
use super::steer::Message;
use crate::extract::{Body, Daemon, Folder, Path, Query, unreadable};
use crate::failure::Result;
use crate::shape;

/// A field that is left out stays as it is.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Options {
    model: Option<String>,
    max_steps: Option<u32>,
    approval: Option<Approval>,
    sandbox: Option<Sandbox>,
    network: Option<bool>,
    compress: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Approval {
    Allow,
    Deny,
    Prompt,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sandbox {
    Off,
    Auto,
    On,
}

impl From<Options> for v1::ChatOptions {
    fn from(Options { model, max_steps, approval, sandbox, network, compress }: Options) -> Self {
        let approval = match approval {
            None => v1::CommandPolicy::Unspecified,
            Some(Approval::Allow) => v1::CommandPolicy::Allow,
            Some(Approval::Deny) => v1::CommandPolicy::Deny,
            Some(Approval::Prompt) => v1::CommandPolicy::Prompt,
        };
        let sandbox = match sandbox {
            None => v1::ShellSandbox::Unspecified,
            Some(Sandbox::Off) => v1::ShellSandbox::Off,
            Some(Sandbox::Auto) => v1::ShellSandbox::Auto,
            Some(Sandbox::On) => v1::ShellSandbox::On,
        };
        let (approval, sandbox) = (approval.into(), sandbox.into());
        Self { model, max_steps, approval, sandbox, network, compress }
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Opening {
    folder: Folder,
    label: String,
    options: Options,
    privacy: Privacy,
    unattended: bool,
    demo: bool,
}

/// Where the dashboard was started, unless that folder has gone.
pub(super) fn default_folder() -> Option<String> {
    std::env::current_dir().ok()?.into_os_string().into_string().ok()
}

pub(crate) async fn start(Daemon(daemon): Daemon, Body(opening): Body<Opening>) -> Result {
    let folder = Some(opening.folder.0).filter(|folder| !folder.is_empty()).or_else(default_folder);
    let request = v1::StartChatRequest {
        folder: folder.ok_or_else(|| unreadable("The body needs a `folder`."))?,
        options: Some(opening.options.into()),
        unattended: opening.unattended,
        background: false,
        label: opening.label,
        demo: opening.demo,
        private: opening.privacy == Privacy::Private,
        environment: Some(daemon.environment().await?),
    };
    shown(daemon.chats().start_chat(request).await?.into_inner().chat)
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Filter {
    limit: u32,
    folder: String,
    label: String,
}

pub(crate) async fn list(
    Daemon(daemon): Daemon,
    Query(Filter { limit, folder, label }): Query<Filter>,
) -> Result {
    let listed = daemon.chats().list_chats(v1::ListChatsRequest { limit, folder, label }).await?;
    Ok(Json(listed.get_ref().chats.iter().map(shape::chat).collect()))
}

pub(crate) async fn show(Daemon(daemon): Daemon, Path(id): Path<String>) -> Result {
    Ok(Json(shape::chat(&fetch(&daemon, id).await?)))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Change {
    options: Options,
    unattended: Option<bool>,
}

pub(crate) async fn configure(
    Daemon(daemon): Daemon,
    Path(chat_id): Path<String>,
    Body(Change { options, unattended }): Body<Change>,
) -> Result {
    let request = v1::ConfigureChatRequest {
        chat_id,
        options: Some(options.into()),
        unattended,
        environment: None,
    };
    shown(daemon.chats().configure_chat(request).await?.into_inner().chat)
}

pub(crate) async fn describe(Daemon(daemon): Daemon, Path(chat_id): Path<String>) -> Result {
    let described = daemon.chats().describe_chat(v1::DescribeChatRequest { chat_id }).await?;
    Ok(Json(shape::chat_description(described.get_ref())))
}

pub(crate) async fn say(
    Daemon(daemon): Daemon,
    Path(chat_id): Path<String>,
    Body(Message { text }): Body<Message>,
) -> Result {
    let request = v1::SendChatMessageRequest { chat_id, text };
    shown(daemon.chats().send_chat_message(request).await?.into_inner().chat)
}

pub(crate) async fn interrupt(Daemon(daemon): Daemon, Path(chat_id): Path<String>) -> Result {
    let request = v1::InterruptChatRequest { chat_id };
    shown(daemon.chats().interrupt_chat(request).await?.into_inner().chat)
}

pub(crate) async fn undo(Daemon(daemon): Daemon, Path(chat_id): Path<String>) -> Result {
    let reply = daemon.chats().undo_chat_turn(v1::UndoChatTurnRequest { chat_id }).await?;
    Ok(Json(shape::undone(&reply.into_inner().undone.unwrap_or_default())))
}

pub(crate) async fn redo(Daemon(daemon): Daemon, Path(chat_id): Path<String>) -> Result {
    let reply = daemon.chats().redo_chat_turn(v1::RedoChatTurnRequest { chat_id }).await?;
    Ok(Json(shape::undone(&reply.into_inner().redone.unwrap_or_default())))
}

pub(crate) async fn diff(Daemon(daemon): Daemon, Path(chat_id): Path<String>) -> Result {
    let reply = daemon.chats().get_chat_diff(v1::GetChatDiffRequest { chat_id }).await?;
    Ok(Json(shape::chat_diff(reply.get_ref())))
}

pub(crate) async fn delete(Daemon(daemon): Daemon, Path(id): Path<String>) -> Result {
    let chat_id = fetch(&daemon, id).await?.id;
    daemon.chats().delete_chat(v1::DeleteChatRequest { chat_id: chat_id.clone() }).await?;
    Ok(Json(json!({ "id": chat_id })))
}

pub(super) async fn fetch(daemon: &Client, chat_id: String) -> Result<v1::Chat> {
    let reply = daemon.chats().get_chat(v1::GetChatRequest { chat_id }).await?;
    Ok(reply.into_inner().chat.unwrap_or_default())
}

fn shown(chat: Option<v1::Chat>) -> Result {
    Ok(Json(shape::chat(&chat.unwrap_or_default())))
}
