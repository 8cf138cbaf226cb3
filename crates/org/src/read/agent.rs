//! Reads an org's `agents`.

use super::field::Field;
use super::keys::Keys;
use super::names::Defined;
use super::ranges;
use crate::yaml::Shape;
use crate::{Agent, Tool};

/// An org's agents, and what the rest of the file is held to.
pub(super) struct Team<'a> {
    pub agents: Vec<Agent>,
    pub ids: Defined,
    /// Where an agent is given `run_check`.
    pub check_runners: Vec<Field<'a>>,
    /// The items of every `diverse_from`, which may name a later agent.
    peers: Vec<Field<'a>>,
}

impl<'a> Team<'a> {
    pub(super) fn read(list: &[Field<'a>]) -> Self {
        let mut team = Self {
            agents: Vec::new(),
            ids: Defined::new("agent"),
            check_runners: Vec::new(),
            peers: Vec::new(),
        };
        for field in list {
            let agent = field.strict(|keys| team.agent(keys));
            team.agents.extend(agent);
        }
        for peer in &team.peers {
            team.ids.refer(peer);
        }
        team
    }

    fn agent(&mut self, keys: &mut Keys<'a>) -> Option<Agent> {
        let id = keys.required("id", |field| self.ids.define(field, Field::slug));
        let role = keys.required("role", Field::text);
        let default = Agent::new(id.unwrap_or_default(), role.unwrap_or_default());
        let mut mcp_tools = Vec::new();
        Some(Agent {
            instructions: keys.optional("instructions", Field::text).unwrap_or_default(),
            tier: keys.optional("tier", |field| field.word("tier")).unwrap_or(default.tier),
            allow_downgrade: keys
                .optional("allow_downgrade", Field::flag)
                .unwrap_or(default.allow_downgrade),
            model: keys.optional("model", Field::setting),
            tools: keys.set_of("tools", |field| self.tool(field, &mut mcp_tools)),
            mcp_tools,
            sandbox_only: keys
                .optional("sandbox_only", Field::flag)
                .unwrap_or(default.sandbox_only),
            diverse_from: keys.set_of("diverse_from", |field| {
                self.peers.push(field.clone());
                field.name()
            }),
            max_turns: keys
                .optional("max_turns", |field| field.whole(ranges::MAX_TURNS))
                .unwrap_or(default.max_turns),
            max_output_tokens: keys
                .optional("max_output_tokens", |field| field.whole(ranges::MAX_OUTPUT_TOKENS))
                .unwrap_or(default.max_output_tokens),
            temperature: keys
                .optional("temperature", |field| field.number(ranges::TEMPERATURE))
                .unwrap_or(default.temperature),
            ..default
        })
    }

    fn tool(&mut self, field: &Field<'a>, mcp_tools: &mut Vec<String>) -> Option<Tool> {
        if let Shape::Scalar { spelling, .. } = &field.node.shape
            && spelling.trim().to_ascii_lowercase().starts_with("mcp__")
            && !spelling.contains(',')
        {
            mcp_tools.push(spelling.trim().to_owned());
            return None;
        }
        let tool = field.word("tool")?;
        if tool == Tool::RunCheck {
            self.check_runners.push(field.clone());
        }
        Some(tool)
    }
}
