use cadre_client::v1;
use serde_json::{Value, json};

use super::{merge, text};

pub(crate) fn org(org: &v1::OrgSummary) -> Value {
    let source = if org.built_in { "template" } else { "yours" };
    let known = json!({
        "name": org.name, "source": source, "valid": org.outline.is_some(),
        "version": org.version, "author": text(&org.author), "shadows_built_in": org.shadows_built_in,
    });
    let Some(outline) = &org.outline else { return merge(known, problems(&org.problems)) };
    let agents = outline.members.iter().map(|member| {
        json!({ "id": member.id, "role": member.role, "tier": member.tier, "tools": member.tools })
    });
    let budget = outline.budget.unwrap_or_default();
    let outlined = json!({
        "title": outline.title,
        "description": org.description,
        "workflow": outline.workflow,
        "agents": agents.collect::<Value>(),
        "checks": outline.checks,
        "budget": {
            "max_calls": budget.max_calls, "max_tokens": budget.max_tokens,
            "max_minutes": budget.max_minutes, "max_parallel": budget.max_parallel,
            "max_days": budget.max_days, "max_tokens_per_day": budget.max_tokens_per_day,
        },
    });
    merge(known, outlined)
}

/// As sentences in `errors`, and with their places in `problems`.
pub(crate) fn problems(problems: &[v1::Problem]) -> Value {
    let errors = problems.iter().map(|problem| match problem.path.as_str() {
        "" => problem.message.clone(),
        path => format!("{path}: {}", problem.message),
    });
    let placed = problems.iter().map(|problem| {
        json!({
            "line": problem.line, "column": problem.column, "path": problem.path,
            "message": problem.message, "suggestion": problem.suggestion,
        })
    });
    json!({ "errors": errors.collect::<Value>(), "problems": placed.collect::<Value>() })
}
