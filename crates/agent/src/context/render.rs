//! Writes a transcript as messages. A call that is no longer shown leaves its exchange whole and
//! becomes a stub in one note after the task: a call with a placeholder for its arguments or its
//! result costs more, and small models copy placeholders into files.

use cadre_providers::{Message, ToolCall};
use cadre_store::Call;

use super::found;
use super::piece::Piece;
use super::recap::Recap;
use super::transcript::{Entry, Transcript};
use crate::prompts;

pub(super) fn messages(transcript: &Transcript<'_>, shown: &[bool]) -> Vec<Message> {
    let mut recap = Recap::default();
    let mut messages = Vec::new();
    let mut is_latest_shown = false;
    for entry in &transcript.entries {
        is_latest_shown = entry.pieces().last().map_or(is_latest_shown, |index| shown[index]);
        let (kept, dropped): (Vec<_>, Vec<_>) = entry.pieces().partition(|&index| shown[index]);
        for piece in dropped.iter().map(|&index| &transcript.pieces[index]) {
            recap.add(piece.call, piece.about, piece.lines.clone());
        }
        let kept = kept.iter().map(|&index| &transcript.pieces[index]);
        match entry {
            Entry::Hint(_) if !is_latest_shown => {}
            Entry::Prompt(text) | Entry::Hint(text) | Entry::Message(text) => {
                messages.push(Message::User(text.to_string()));
            }
            Entry::Restart(note) => messages.extend(note.map(|it| Message::User(it.to_owned()))),
            Entry::Given(_) => {
                let (found, given): (Vec<_>, Vec<_>) =
                    kept.partition(|it| it.about.found().is_some());
                messages.extend(given.iter().map(|it| Message::User(it.text.to_string())));
                messages.extend(code(&found).map(Message::User));
            }
            Entry::Unasked(_) => messages.extend(kept.map(|it| Message::User(it.text.to_string()))),
            Entry::Exchange { said, pieces, .. } if !pieces.is_empty() && kept.len() == 0 => {
                recap.add_remark(said);
            }
            // Its turn was interrupted before any of its calls was answered.
            Entry::Exchange { said, pieces, .. } if pieces.is_empty() && said.trim().is_empty() => {
            }
            Entry::Exchange { reply, said, .. } => {
                let answered: Vec<_> = kept.filter_map(|it| Some((it.call?, &it.text))).collect();
                messages.push(Message::Assistant {
                    text: said.to_string(),
                    reasoning: reply.reasoning.clone(),
                    calls: answered.iter().map(|(call, _)| tool_call(call)).collect(),
                    provider: reply.provider.clone(),
                });
                messages.extend(answered.iter().map(|(call, text)| Message::ToolResult {
                    call_id: call.id.clone(),
                    text: text.to_string(),
                }));
            }
        }
    }
    let note = Some(recap.lines()).filter(|lines| !lines.is_empty());
    let note = note.map(|lines| format!("## Your earlier steps, no longer shown\n{lines}"));
    let task = Some(transcript.task.clone()).filter(|it| !it.is_empty());
    let mut opening: Vec<_> = task.into_iter().chain(note).collect();
    // Providers get one user message for several in a row, so this sets the user's own words apart.
    if !opening.is_empty() && matches!(transcript.entries.first(), Some(Entry::Message(_))) {
        opening.push("## The conversation".to_owned());
    }
    opening.into_iter().map(Message::User).chain(messages).collect()
}

/// What is still shown of the code that was found. The best of it is the last of the `pieces`.
fn code(pieces: &[&Piece<'_>]) -> Option<String> {
    let excerpts = pieces.iter().rev().filter_map(|it| found::excerpt(it.about, &it.text));
    let code = Some(cadre_index::layout(excerpts.collect())).filter(|it| !it.is_empty())?;
    Some(format!("{}\n\n{code}", prompts::FOUND_CODE.text()))
}

fn tool_call(call: &Call) -> ToolCall {
    ToolCall {
        id: call.id.clone(),
        name: call.tool.clone(),
        arguments: call.arguments.clone(),
        signature: call.signature.clone(),
    }
}
