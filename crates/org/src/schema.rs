//! The JSON Schema of org files, from which editors complete and explain keys.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::check::RunnerKind;
use crate::read::ranges;
use crate::step::StepType;
use crate::words::Word;
use crate::{
    Agent, Budget, Check, Container, ContainerEngine, Council, Manager, MemoryRole, MemorySettings,
    Parallel, Privacy, ReviewLoop, Tool,
};

/// Describes a tidy org file. The parser takes more, such as quoted numbers, and also checks that names exist.
pub fn json_schema() -> Value {
    let mut definitions =
        json!({"agent": agent(), "check": check(), "budget": budget(), "memory": memory()});
    let mut steps = vec![non_empty(list(reference("step")))];
    for &step_type in StepType::ALL {
        let name = format!("{step_type}_step");
        steps.push(reference(&name));
        definitions[name] = step(step_type);
    }
    definitions["step"] = json!({"anyOf": steps});

    let mut schema = object([
        required(
            "name",
            text(),
            "The org's name. Forecasts learn from earlier runs of the same name.",
        ),
        optional("description", text(), "", "What the org is for."),
        word(
            "privacy",
            Privacy::Standard,
            "`private` uses only providers that do not train on prompts.",
        ),
        required("agents", non_empty(list(reference("agent"))), "The team."),
        unset("checks", list(reference("check")), "Commands that decide whether work is done."),
        unset("budget", reference("budget"), "What a run may spend, over all its resumes."),
        unset("memory", reference("memory"), "How runs use the facts kept between them."),
        required("workflow", reference("step"), "One step, or a list of steps to take in order."),
    ]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Cadre org".into();
    schema["definitions"] = definitions;
    schema
}

fn agent() -> Value {
    let default = Agent::new("", "");
    object([
        required("id", slug(), "The name that steps call this agent by."),
        required("role", text(), "Who the agent is, in a few words."),
        optional("instructions", text(), "", "Sent with each of its calls, so keep them short."),
        word("tier", default.tier, "The class of model that it asks for."),
        flag(
            "allow_downgrade",
            default.allow_downgrade,
            "Whether a fast model may stand in for a strong one.",
        ),
        flag(
            "sandbox_only",
            default.sandbox_only,
            "Whether its `bash` may only move and delete files where there is no sandbox.",
        ),
        unset(
            "model",
            nullable(text()),
            "Pins the agent to `provider/model`, or to a model's bare name.",
        ),
        unset(
            "tools",
            one_or_more(
                json!({"anyOf": [words::<Tool>(), {"type": "string", "pattern": "^mcp__."}]}),
            ),
            "What it may do.",
        ),
        unset("diverse_from", one_or_more(slug()), "Agents whose model families it avoids."),
        optional(
            "max_turns",
            whole(ranges::MAX_TURNS),
            default.max_turns,
            "Model calls for one task.",
        ),
        optional(
            "max_output_tokens",
            whole(ranges::MAX_OUTPUT_TOKENS),
            default.max_output_tokens,
            "For one reply.",
        ),
        optional(
            "temperature",
            number(ranges::TEMPERATURE),
            default.temperature,
            "How freely the model samples.",
        ),
    ])
}

fn check() -> Value {
    let default = Container::new(ContainerEngine::Docker, "");
    let seconds = number(
        f64::from(*ranges::TIMEOUT_SECONDS.start())..=f64::from(*ranges::TIMEOUT_SECONDS.end()),
    );
    let size = json!({"type": "string", "pattern": "^[1-9][0-9]*[kmg]$"});
    let cpus = json!({"type": "number", "exclusiveMinimum": 0, "maximum": ranges::MOST_CPUS});
    object([
        required("name", slug(), "The name that steps and agents call this check by."),
        required(
            "command",
            non_empty(list(text())),
            "A program and its arguments. `{python}` is the interpreter.",
        ),
        optional("description", text(), "", "What the check proves."),
        optional("timeout", seconds, Check::DEFAULT_TIMEOUT.as_secs(), "In seconds."),
        optional("dir", text(), ".", "The folder that it runs in, inside the project."),
        unset("junit", text(), "A path or glob, from `dir`, of the JUnit reports that it writes."),
        unset(
            "known_failures",
            one_or_more(text()),
            "Tests that fail already, and that no run is expected to mend.",
        ),
        word("runner", RunnerKind::Subprocess, "Where the command runs."),
        unset(
            "image",
            nullable(text()),
            "For a container: NAME@sha256:DIGEST. It is never pulled.",
        ),
        flag("allow_unpinned", false, "For a container: allows an image with no digest."),
        unset("env", one_or_more(text()), "For a container: names of variables to pass in."),
        optional("memory", size, default.memory, "For a container: its memory limit."),
        optional("cpus", cpus, default.cpus, "For a container: its share of processors."),
        optional(
            "pids_limit",
            whole(ranges::PIDS_LIMIT),
            default.pids_limit,
            "For a container: its processes.",
        ),
    ])
}

fn budget() -> Value {
    let default = Budget::default();
    let at_least = |least: u64| json!({"type": "integer", "minimum": least});
    let positive = || json!({"type": "number", "exclusiveMinimum": 0});
    object([
        optional("max_calls", at_least(ranges::FEWEST_CALLS), default.max_calls, "Model calls."),
        optional(
            "max_tokens",
            at_least(ranges::FEWEST_TOKENS),
            default.max_tokens,
            "Tokens in and out.",
        ),
        optional(
            "max_minutes",
            positive(),
            default.max_minutes,
            "Working time. Waits do not count.",
        ),
        optional(
            "max_parallel",
            whole(ranges::MAX_PARALLEL),
            default.max_parallel,
            "Children of a step at once.",
        ),
        optional(
            "max_days",
            nullable(positive()),
            default.max_days,
            "Days from the start; null for no deadline.",
        ),
        unset(
            "max_tokens_per_day",
            nullable(at_least(ranges::FEWEST_TOKENS_PER_DAY)),
            "Tokens in one UTC day.",
        ),
    ])
}

fn memory() -> Value {
    let default = MemorySettings::default();
    object([
        flag("enabled", default.enabled, "Whether agents are shown remembered facts."),
        optional(
            "cap_tokens",
            whole(ranges::CAP_TOKENS),
            default.cap_tokens,
            "The most that the facts may take.",
        ),
        optional(
            "roles",
            one_or_more(words::<MemoryRole>()),
            default.roles,
            "Who is shown the facts.",
        ),
        flag("retrospective", default.retrospective, "Whether a finished run proposes new facts."),
        flag("auto", default.auto, "Whether proposed facts are accepted without asking."),
    ])
}

fn step(step_type: StepType) -> Value {
    let agents = || one_or_more(slug());
    let steps =
        || required("steps", non_empty(list(reference("step"))), "The steps inside this one.");
    let task = || required("task", text(), "What to do. May hold {goal}, {prev} and {out.ID}.");
    let checks = || {
        unset("checks", one_or_more(slug()), "Checks that must pass. `all` adds the repository's.")
    };
    let own_keys = match step_type {
        StepType::Agent => vec![required("agent", slug(), "Who does the task."), task()],
        StepType::Sequence => vec![steps()],
        StepType::Parallel => vec![
            steps(),
            unset("join", nullable(slug()), "The agent that merges the outputs."),
            optional("join_task", text(), Parallel::DEFAULT_JOIN_TASK, "How to merge them."),
        ],
        StepType::ReviewLoop => vec![
            required("builder", slug(), "Who does the task."),
            task(),
            unset("reviewers", agents(), "Who judges the work."),
            checks(),
            optional(
                "max_rounds",
                whole(ranges::MAX_ROUNDS),
                ReviewLoop::DEFAULT_MAX_ROUNDS,
                "Tries at passing.",
            ),
            word("rule", ReviewLoop::DEFAULT_RULE, "How many reviewers must approve."),
        ],
        StepType::Council => vec![
            required(
                "members",
                json!({"type": "array", "items": slug(), "minItems": 2}),
                "Who proposes and votes.",
            ),
            required("chair", slug(), "Who draws up the options, breaks ties and writes the memo."),
            optional("question", text(), Council::DEFAULT_QUESTION, "What to decide."),
            optional(
                "rounds",
                whole(ranges::COUNCIL_ROUNDS),
                0,
                "Rounds of critique before the vote.",
            ),
            word("rule", Council::DEFAULT_RULE, "What an option needs to win."),
            optional(
                "max_options",
                whole(ranges::MAX_OPTIONS),
                Council::DEFAULT_MAX_OPTIONS,
                "Options on the ballot.",
            ),
        ],
        StepType::Manager => vec![
            required("manager", slug(), "Who plans the tasks."),
            required("workers", agents(), "Who the tasks may go to."),
            optional("task", text(), Manager::DEFAULT_TASK, "What to plan."),
            optional(
                "max_tasks",
                whole(ranges::MAX_TASKS),
                Manager::DEFAULT_MAX_TASKS,
                "Tasks in the plan.",
            ),
            unset("reviewer", nullable(slug()), "Who judges each task."),
            checks(),
            optional(
                "review_rounds",
                whole(ranges::REVIEW_ROUNDS),
                Manager::DEFAULT_REVIEW_ROUNDS,
                "Tries per task.",
            ),
        ],
        StepType::Approval => vec![
            unset("approval", text(), "Short for `prompt`."),
            unset("prompt", text(), "What a person is asked."),
        ],
    };
    let type_key = unset(
        "type",
        json!({"const": step_type}),
        "Inferred from the other keys, except `parallel`.",
    );
    let common_keys = [
        Key { required: step_type == StepType::Parallel, ..type_key },
        unset("id", slug(), "Lets later steps use this one's output, as {out.ID}."),
        optional("title", text(), "", "Shown while the step runs."),
    ];
    let mut schema = object(common_keys.into_iter().chain(own_keys));
    if step_type == StepType::Approval {
        schema["oneOf"] = json!([{"required": ["approval"]}, {"required": ["prompt"]}]);
    }
    schema
}

struct Key {
    name: &'static str,
    schema: Value,
    required: bool,
}

fn object(keys: impl IntoIterator<Item = Key>) -> Value {
    let keys: Vec<Key> = keys.into_iter().collect();
    let required: Vec<&str> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    let properties: Map<String, Value> =
        keys.into_iter().map(|key| (key.name.to_owned(), key.schema)).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// An optional key with no default to show.
fn unset(name: &'static str, mut schema: Value, description: &str) -> Key {
    schema["description"] = description.into();
    Key { name, schema, required: false }
}

fn required(name: &'static str, schema: Value, description: &str) -> Key {
    Key { required: true, ..unset(name, schema, description) }
}

fn optional(
    name: &'static str,
    mut schema: Value,
    default: impl Serialize,
    description: &str,
) -> Key {
    schema["default"] = json!(default);
    unset(name, schema, description)
}

fn flag(name: &'static str, default: bool, description: &str) -> Key {
    optional(name, json!({"type": "boolean"}), default, description)
}

fn word<W: Word + Serialize>(name: &'static str, default: W, description: &str) -> Key {
    optional(name, words::<W>(), default, description)
}

fn words<W: Word>() -> Value {
    json!({"enum": W::WORDS})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn slug() -> Value {
    json!({"type": "string", "pattern": "^[a-z][a-z0-9_-]{0,31}$"})
}

fn whole(range: RangeInclusive<u32>) -> Value {
    json!({"type": "integer", "minimum": range.start(), "maximum": range.end()})
}

fn number(range: RangeInclusive<f64>) -> Value {
    json!({"type": "number", "minimum": range.start(), "maximum": range.end()})
}

fn nullable(mut schema: Value) -> Value {
    schema["type"] = json!([schema["type"], "null"]);
    schema
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn non_empty(mut list: Value) -> Value {
    list["minItems"] = 1.into();
    list
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [list(item.clone()), item]})
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/definitions/{definition}")})
}
