import { Evidence, RunStatus, WaitReason, type Run, type Wait } from "../api";
import { moment, word } from "./format";

export type Tone = "plain" | "quiet" | "active" | "good" | "caution" | "bad";

/** What can be done with a run. Each is also the name of a command. */
export type Action = "diff" | "apply" | "discard" | "say" | "pause" | "resume" | "cancel";

const WAITS: Partial<Record<WaitReason, string>> = {
  [WaitReason.MINUTE_QUOTA]: "waiting for the minute's quota",
  [WaitReason.DAILY_QUOTA]: "waiting for the day's quota",
  [WaitReason.DAILY_BUDGET]: "waiting for the org's daily budget",
  [WaitReason.BUSY]: "waiting for a busy provider",
  [WaitReason.NETWORK]: "waiting for the network",
  [WaitReason.DISK]: "waiting for disk space",
  [WaitReason.KEY]: "waiting for a key",
  [WaitReason.PERSON]: "waiting for you",
  [WaitReason.PAUSED]: "paused",
};

const TONES: Partial<Record<RunStatus, Tone>> = {
  [RunStatus.RUNNING]: "active",
  [RunStatus.WAITING]: "caution",
  [RunStatus.SUCCEEDED]: "good",
  [RunStatus.UNAPPROVED]: "caution",
  [RunStatus.STOPPED]: "caution",
  [RunStatus.REJECTED]: "bad",
  [RunStatus.FAILED]: "bad",
};

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status >= RunStatus.SUCCEEDED && status <= RunStatus.CANCELLED;
}

export function tone(status: RunStatus): Tone {
  return TONES[status] ?? "quiet";
}

export function waiting(wait: Wait, now: Date): string {
  const reason = WAITS[wait.reason] ?? "waiting";
  return wait.until ? `${reason} until ${moment(wait.until, now)}` : reason;
}

/** A status with any evidence: `succeeded (proven)`. */
export function outcome({ status, evidence }: Pick<Run, "status" | "evidence">): string {
  const shown = evidence === Evidence.UNSPECIFIED ? "" : ` (${word(Evidence, evidence)})`;
  return word(RunStatus, status) + shown;
}

type Standing = Pick<Run, "status" | "evidence" | "wait"> & Partial<Pick<Run, "discarded">>;

export function standing(run: Standing, now: Date): string {
  if (run.discarded) return `${outcome(run)}, then discarded`;
  return run.wait ? waiting(run.wait, now) : outcome(run);
}

export function actions(run: Run): Action[] {
  if (run.discarded) return [];
  if (!hasEnded(run)) {
    return ["diff", "say", run.status === RunStatus.PARKED ? "resume" : "pause", "cancel"];
  }
  const branch: Action[] = run.project ? ["apply", "discard"] : [];
  const isFinal = run.status === RunStatus.SUCCEEDED || run.status === RunStatus.REJECTED;
  const retry: Action[] = isFinal ? [] : ["resume"];
  return ["diff", ...branch, ...retry];
}
