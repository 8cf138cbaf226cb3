use cadre_client::v1;
use cadre_engine::TurnDiff;
use cadre_store::{AuditEvent, Chat, ChatSettings, CommandPolicy, Run, RunRequest, ShellSandbox};
use futures_util::stream::BoxStream;
use serde_json::json;
use tonic::{Request, Response};

use super::caller::{self, Caller, audit};
use super::spec::{self, non_empty};
use super::wire::{AsChat, Wire};
use crate::chat_settings::{self, STEPS};
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::files::blocking;
use crate::ids;
use crate::providers::ollama;
use crate::variables::Variables;

const DEFAULT_CHATS: u32 = 20;
const EVENTS_A_PAGE: usize = 200;

service!(v1::chat_service_server::ChatService {
    start_chat: StartChatRequest => StartChatResponse,
    get_chat: GetChatRequest => GetChatResponse,
    list_chats: ListChatsRequest => ListChatsResponse,
    list_chat_events: ListChatEventsRequest => ListChatEventsResponse,
    send_chat_message: SendChatMessageRequest => SendChatMessageResponse,
    interrupt_chat: InterruptChatRequest => InterruptChatResponse,
    undo_chat_turn: UndoChatTurnRequest => UndoChatTurnResponse,
    redo_chat_turn: RedoChatTurnRequest => RedoChatTurnResponse,
    get_chat_diff: GetChatDiffRequest => GetChatDiffResponse,
    configure_chat: ConfigureChatRequest => ConfigureChatResponse,
    describe_chat: DescribeChatRequest => DescribeChatResponse,
    delete_chat: DeleteChatRequest => DeleteChatResponse,
} {
    type AttachChatStream = BoxStream<'static, tonic::Result<v1::AttachChatResponse>>;

    async fn attach_chat(
        &self,
        request: Request<v1::AttachChatRequest>,
    ) -> tonic::Result<Response<Self::AttachChatStream>> {
        self.reply(super::attach::news(&self.0, request.into_inner()).await)
    }
});

async fn start_chat(
    daemon: &Daemon,
    request: v1::StartChatRequest,
) -> Result<v1::StartChatResponse> {
    let v1::StartChatRequest { unattended, background, label, demo, private, .. } = request;
    let folder = caller::project(daemon, request.folder).await?;
    let settings = ChatSettings { unattended, background, ..ChatSettings::default() };
    let settings = adjusted(settings, request.environment.as_ref(), request.options)?;
    spec::require_config(daemon, demo)?;
    let env = receive(daemon, request.environment, &settings, demo)?;
    // The dashboard's callers have no shell whose variables they could send.
    let env = if env.is_empty() { crate::variables::own() } else { env };
    let asked =
        RunRequest { demo, private, env, user: Caller::current().user, ..RunRequest::default() };
    let chat = Chat { folder: folder.clone(), label, private, settings, ..Chat::default() };
    let run = daemon.engine.open_chat(chat, asked).await?;
    audit(
        daemon,
        AuditEvent::new("chat.started", &run.id).with(json!({ "folder": folder.as_path().wire() })),
    )
    .await?;
    Ok(v1::StartChatResponse { chat: Some(AsChat(run).wire()) })
}

async fn get_chat(daemon: &Daemon, request: v1::GetChatRequest) -> Result<v1::GetChatResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    let read =
        daemon.store.read(move |reader| Ok((reader.run(&id)?, reader.last_event_number(&id)?)));
    let (run, last_seq) = read.await?;
    Ok(v1::GetChatResponse { chat: Some(AsChat(run).wire()), last_seq })
}

async fn list_chats(
    daemon: &Daemon,
    request: v1::ListChatsRequest,
) -> Result<v1::ListChatsResponse> {
    let v1::ListChatsRequest { limit, folder, label } = request;
    let limit = if limit == 0 { DEFAULT_CHATS } else { limit } as usize;
    let real = |folder: String| dunce::canonicalize(&folder).unwrap_or_else(|_| folder.into());
    let folder = blocking(move || Ok(non_empty(folder).map(real))).await?;
    let wanted = move |chat: &Chat| {
        let is_sought = if label.is_empty() { chat.turns > 0 } else { chat.label == label };
        is_sought && folder.as_ref().is_none_or(|folder| chat.folder == *folder)
    };
    let chats = daemon.store.read(move |reader| reader.chats(limit, wanted)).await?;
    Ok(v1::ListChatsResponse { chats: chats.into_iter().map(|run| AsChat(run).wire()).collect() })
}

async fn list_chat_events(
    daemon: &Daemon,
    request: v1::ListChatEventsRequest,
) -> Result<v1::ListChatEventsResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    let page =
        daemon.store.read(move |reader| reader.events(&id, request.after_seq, EVENTS_A_PAGE));
    Ok(v1::ListChatEventsResponse { events: page.await?.wire() })
}

async fn send_chat_message(
    daemon: &Daemon,
    request: v1::SendChatMessageRequest,
) -> Result<v1::SendChatMessageResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    let run = daemon.engine.send_message(&id, &request.text).await?;
    Ok(v1::SendChatMessageResponse { chat: Some(AsChat(run).wire()) })
}

async fn interrupt_chat(
    daemon: &Daemon,
    request: v1::InterruptChatRequest,
) -> Result<v1::InterruptChatResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    daemon.supervisor.cancel(id.clone()).await?;
    Ok(v1::InterruptChatResponse { chat: Some(AsChat(find(daemon, &id).await?).wire()) })
}

async fn undo_chat_turn(
    daemon: &Daemon,
    request: v1::UndoChatTurnRequest,
) -> Result<v1::UndoChatTurnResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    Ok(v1::UndoChatTurnResponse { undone: Some(daemon.engine.undo(&id).await?.wire()) })
}

async fn redo_chat_turn(
    daemon: &Daemon,
    request: v1::RedoChatTurnRequest,
) -> Result<v1::RedoChatTurnResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    Ok(v1::RedoChatTurnResponse { redone: Some(daemon.engine.redo(&id).await?.wire()) })
}

async fn get_chat_diff(
    daemon: &Daemon,
    request: v1::GetChatDiffRequest,
) -> Result<v1::GetChatDiffResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    let TurnDiff { turn, files, unlisted } = daemon.engine.turn_diff(&id).await?;
    let files = files.into_iter().map(|it| v1::FileDiff {
        path: it.path,
        summary: it.summary,
        patch: it.patch,
    });
    Ok(v1::GetChatDiffResponse { turn, files: files.collect(), unlisted })
}

async fn configure_chat(
    daemon: &Daemon,
    request: v1::ConfigureChatRequest,
) -> Result<v1::ConfigureChatResponse> {
    let run = find(daemon, &request.chat_id).await?;
    let settings = run.chat.unwrap_or_default().settings;
    let mut settings = adjusted(settings, request.environment.as_ref(), request.options)?;
    settings.unattended = request.unattended.unwrap_or(settings.unattended);
    receive(daemon, request.environment, &settings, run.demo)?;
    let run = daemon.engine.configure_chat(&run.id, settings).await?;
    Ok(v1::ConfigureChatResponse { chat: Some(AsChat(run).wire()) })
}

/// `settings`, as the caller's variables and then its options change them.
fn adjusted(
    settings: ChatSettings,
    environment: Option<&v1::Environment>,
    options: Option<v1::ChatOptions>,
) -> Result<ChatSettings> {
    let none = Variables::new();
    let variables = environment.map_or(&none, |it| &it.variables);
    let mut settings = chat_settings::for_chat(variables, settings)?;
    apply(options.unwrap_or_default(), &mut settings)?;
    Ok(settings)
}

/// Like [`spec::receive`], and also lets an Ollama key among the variables serve the chat's models.
pub(super) fn receive(
    daemon: &Daemon,
    environment: Option<v1::Environment>,
    settings: &ChatSettings,
    demo: bool,
) -> Result<Variables> {
    let Some(environment) = environment else { return Ok(Variables::new()) };
    let stored = spec::receive(daemon, Some(environment.clone()));
    if !demo {
        ollama::provide_missing_models(daemon, &environment.variables, settings)?;
    }
    Ok(stored)
}

async fn describe_chat(
    daemon: &Daemon,
    request: v1::DescribeChatRequest,
) -> Result<v1::DescribeChatResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    Ok(daemon.engine.capabilities(&id).await?.wire())
}

async fn delete_chat(
    daemon: &Daemon,
    request: v1::DeleteChatRequest,
) -> Result<v1::DeleteChatResponse> {
    let id = ids::chat(&daemon.store, &request.chat_id).await?;
    daemon.supervisor.cancel(id.clone()).await?;
    daemon.engine.delete_chat(&id).await?;
    audit(daemon, AuditEvent::new("chat.deleted", &id)).await?;
    Ok(v1::DeleteChatResponse {})
}

pub(super) async fn find(daemon: &Daemon, fragment: &str) -> Result<Run> {
    let id = ids::chat(&daemon.store, fragment).await?;
    Ok(daemon.store.read(move |reader| reader.run(&id)).await?)
}

fn apply(options: v1::ChatOptions, settings: &mut ChatSettings) -> Result<()> {
    if let Some(steps) = options.max_steps.filter(|steps| !STEPS.contains(steps)) {
        let (least, most) = STEPS.into_inner();
        return Err(Error::Invalid(format!(
            "A turn may take from {least} to {most} steps, not {steps}."
        )));
    }
    settings.tools.approval = match options.approval() {
        v1::CommandPolicy::Unspecified => settings.tools.approval,
        v1::CommandPolicy::Allow => CommandPolicy::Allow,
        v1::CommandPolicy::Deny => CommandPolicy::Deny,
        v1::CommandPolicy::Prompt => CommandPolicy::Prompt,
    };
    settings.sandbox = match options.sandbox() {
        v1::ShellSandbox::Unspecified => settings.sandbox,
        v1::ShellSandbox::Off => ShellSandbox::Off,
        v1::ShellSandbox::Auto => ShellSandbox::Auto,
        v1::ShellSandbox::On => ShellSandbox::On,
    };
    settings.max_steps = options.max_steps.unwrap_or(settings.max_steps);
    settings.network = options.network.unwrap_or(settings.network);
    settings.tools.compress = options.compress.unwrap_or(settings.tools.compress);
    if let Some(model) = options.model {
        settings.model = non_empty(model.trim().to_owned());
    }
    Ok(())
}
