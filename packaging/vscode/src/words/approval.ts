import { ApprovalKind, type Approval } from "../api";
import { oneLine } from "./plain";

const LONGEST_IN_NOTIFICATION = 300;

export function heading({ kind, origin }: Approval): string {
  switch (kind) {
    case ApprovalKind.EXEC:
      return "The run wants to execute code";
    case ApprovalKind.QUESTION:
      return `${origin?.agent || "An agent"} has a question`;
    case ApprovalKind.MEMORY:
      return "The team wants to remember this";
    default:
      return "The run needs your approval";
  }
}

/** People must see all that they agree to, and a notification shows one short paragraph. */
export function fitsNotification({ prompt }: Approval): boolean {
  return oneLine(prompt, LONGEST_IN_NOTIFICATION) === prompt.trim();
}
