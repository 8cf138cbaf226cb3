import { timestampDate } from "@bufbuild/protobuf/wkt";
import { ApprovalState, RunStatus, TaskState, type Event } from "../api";
import { heading } from "./approval";
import { clock, dotted, plural, rough, seconds, tokens, word } from "./format";
import { printable } from "./plain";
import { standing, tone, waiting, type Tone } from "./run";

/** One line of a timeline, with any longer text that goes under it. */
export interface Row {
  time: string;
  agent: string;
  tone: Tone;
  title: string;
  body: string;
}

type Words = [tone: Tone, title: string, body?: string];

/** Some events have no row, as do kinds from later releases. */
export function row({ at, origin, kind }: Event): Row | undefined {
  const words = at && describe(kind, timestampDate(at));
  if (!words) return undefined;
  const [tone, title, body = ""] = words;
  const agent = origin?.agent ?? "";
  return { time: clock(at), agent, tone, title: printable(title), body: printable(body).trim() };
}

/** An agent's answer is mostly its last reply over again, and is then not shown twice. */
export function append(rows: Row[], event: Event): void {
  const next = row(event);
  if (!next) return;
  const isEcho =
    event.kind.case === "agentFinished" &&
    rows.findLast(({ agent }) => agent === next.agent)?.body === next.body;
  rows.push(isEcho ? { ...next, body: "" } : next);
}

/** A verdict, plan or vote comes as JSON, and has a readable row of its own. */
function prose(reply: string): string {
  return /^\s*\{.*\}\s*$/s.test(reply) ? "" : reply;
}

function describe({ case: kind, value }: Event["kind"], at: Date): Words | undefined {
  switch (kind) {
    case "statusChanged":
      // A wait for a person shows as its approval.
      if (value.status === RunStatus.WAITING) return undefined;
      if (value.status === RunStatus.QUEUED && !value.wait) return undefined;
      return [tone(value.status), standing(value, at), value.error || value.wait?.detail];
    case "agentStarted":
      return ["active", `starts as ${value.role}`, value.task];
    case "waiting":
      return ["caution", waiting(value, at), value.detail];
    case "replied": {
      const used = `${rough(tokens(value.used))} tokens`;
      const title = dotted(`${value.provider}/${value.model}`, used, seconds(value.took));
      return ["quiet", title, prose(value.text)];
    }
    case "toolUsed": {
      const call = `${value.tool} ${value.subject}`.trim();
      return value.refusal === undefined
        ? ["plain", call]
        : ["caution", `${call} was refused`, value.refusal];
    }
    case "agentFinished":
      return ["plain", "finished", prose(value.answer)];
    case "checkStarted":
      return ["quiet", `running check ${value.name}`];
    case "checkFinished": {
      const account = `${value.failures.join(", ")}\n\n${value.output}`;
      return value.passed
        ? ["good", dotted(`check ${value.name} passed`, seconds(value.took))]
        : ["bad", dotted(`check ${value.name} failed`, value.ending), account];
    }
    case "reviewed": {
      const issues = value.issues.map((it) => dotted(it.severity, it.file, it.detail));
      const body = [value.summary, ...issues].join("\n");
      return value.approved ? ["good", "approves", body] : ["bad", "wants changes", body];
    }
    case "roundEnded": {
      const round = `round ${value.round} of ${value.rounds}`;
      return value.passed ? ["good", `${round} accepted`] : ["bad", `${round} not accepted`];
    }
    case "planned": {
      const tasks = value.tasks.map((task) => `${task.id}  ${task.title} (${task.assignee})`);
      return ["active", `planned ${plural(tasks.length, "task")}`, tasks.join("\n")];
    }
    case "taskEnded": {
      const title = `task ${value.task} ${word(TaskState, value.state)}`;
      return [value.state === TaskState.DONE ? "good" : "bad", title, value.detail];
    }
    case "voted":
      return ["plain", value.choice ? `votes ${value.choice}` : "abstains", value.reason];
    case "decided":
      return ["good", `decided ${value.choice} by ${value.decidedBy}`, value.title];
    case "committed":
      return ["plain", dotted(`committed ${value.id.slice(0, 7)}`, value.subject)];
    case "approval": {
      if (value.state === ApprovalState.PENDING) return ["caution", heading(value), value.prompt];
      const approved = value.state === ApprovalState.APPROVED;
      return [approved ? "good" : "bad", word(ApprovalState, value.state), value.answer];
    }
    case "message":
      return ["active", "you said", value.text];
    case "notice":
      return ["quiet", value.text];
    case "warning":
      return ["caution", value.text];
    default:
      return undefined;
  }
}
