import { AgentState, RunStatus, type AgentActivity } from "../api";
import type { Entry } from "../daemon/board";
import { dotted, rough, tokens } from "./format";
import { waiting, type Tone } from "./run";

export interface Member {
  id: string;
  tone: Tone;
  summary: string;
  details: string;
}

/** A run's agents: the whole team if it is known, and otherwise those that called a model. */
export function members({ run, agents }: Entry, now: Date): Member[] {
  const ids = new Set([...agents.map(({ id }) => id), ...run.usage.map(({ agent }) => agent)]);
  const atWork = run.status === RunStatus.RUNNING || run.status === RunStatus.WAITING;
  return [...ids].map((id) => {
    const agent = agents.find((it) => it.id === id);
    const usage = run.usage.filter((it) => it.agent === id);
    const spent = usage.reduce((sum, { tally }) => sum + tokens(tally), 0n);
    const [tone, doing] = (atWork && agent && activity(agent, now)) || ["quiet" as const];
    const models = usage.map(({ provider, model }) => `${provider}/${model}`);
    return {
      id,
      tone,
      summary: dotted(doing, spent > 0n && `${rough(spent)} tokens`) || "idle",
      details: [agent?.role ?? id, ...models].join("\n"),
    };
  });
}

function activity(agent: AgentActivity, now: Date): [Tone, string] | undefined {
  switch (agent.state) {
    case AgentState.WORKING:
      return ["active", "working"];
    case AgentState.CALLING:
      return ["active", `calling ${agent.model}`];
    case AgentState.CHECKING:
      return ["active", `running check ${agent.check}`];
    case AgentState.HELD:
      return ["quiet", agent.wait ? waiting(agent.wait, now) : "waiting"];
    case AgentState.ASKING:
      return ["caution", "waiting for you"];
    default:
      return undefined;
  }
}
