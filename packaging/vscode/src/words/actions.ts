import { RunStatus, type Run } from "../api";
import { hasBegun, hasEnded } from "./run";

export type BranchAction = "apply" | "squash" | "update" | "discard";
export type SteeringAction = "say" | "pause" | "resume" | "continue" | "cancel" | "markReviewed";
export type QueueAction = "move" | "remove";

/** What can be done with a run. Each is also the name of a command. */
export type Action = "diff" | BranchAction | SteeringAction | QueueAction;

export function actions(run: Run): Action[] {
  if (run.discarded) return [];
  const candidates = hasEnded(run) ? whenEnded(run) : whileOpen(run);
  return candidates.filter((action) => action !== false);
}

function whileOpen(run: Run): (Action | false)[] {
  return [
    hasBegun(run) && "diff",
    "say",
    run.status === RunStatus.PARKED ? "resume" : "pause",
    run.queue !== undefined && "move",
    hasBegun(run) ? "cancel" : "remove",
  ];
}

function whenEnded(run: Run): (Action | false)[] {
  const is = (...statuses: RunStatus[]) => statuses.includes(run.status);
  const hasBranch = run.project !== undefined && hasBegun(run);
  // Release 0.1.0 recorded no size.
  const hasChanges = hasBranch && run.size?.files !== 0n;
  return [
    hasBegun(run) && "diff",
    hasChanges && "apply",
    hasChanges && "squash",
    hasChanges && is(RunStatus.SUCCEEDED, RunStatus.UNAPPROVED) && "update",
    hasBegun(run) && !is(RunStatus.REJECTED) && "continue",
    !is(RunStatus.SUCCEEDED, RunStatus.REJECTED) && "resume",
    hasBranch && "discard",
    run.awaitsReview && "markReviewed",
  ];
}
