use jiff::Timestamp;
use serde_json::Value;

use super::text;
use crate::api;
use crate::wire::time;

shapes! {
    User(user: api::User) {
        id: String = user.id.clone(),
        name: String = user.name.clone(),
        role: String = user.role().word(),
        disabled: bool = user.disabled,
        teams: Vec<String> = user.teams.clone(),
        created_at: Option<Timestamp> = time(user.created_at),
    }

    Token(token: api::Token) {
        id: String = token.id.clone(),
        user: String = token.user_id.clone(),
        label: Option<String> = text(&token.label),
        created_at: Option<Timestamp> = time(token.created_at),
        revoked_at: Option<Timestamp> = time(token.revoked_at),
    }

    Team(team: api::Team) {
        id: String = team.id.clone(),
        name: String = team.name.clone(),
        members: Vec<String> = team.members.clone(),
        runs_per_day: Option<u64> = team.budget.unwrap_or_default().runs_per_day,
        tokens_per_day: Option<u64> = team.budget.unwrap_or_default().tokens_per_day,
        concurrent: Option<u64> = team.budget.unwrap_or_default().concurrent,
        allow: Vec<String> = team.allow.clone(),
        runs_today: u64 = team.runs_today,
        tokens_today: u64 = team.tokens_today,
    }

    AuditEntry(entry: api::AuditEntry) {
        seq: u64 = entry.seq,
        at: Option<Timestamp> = time(entry.at),
        actor: String = entry.actor.clone(),
        action: String = entry.action.clone(),
        target: String = entry.target.clone(),
        detail: Value = entry.detail_json.parse().unwrap_or_default(),
    }
}
