import { CancellationTokenSource, commands, workspace, type CancellationToken } from "vscode";
import { ApprovalKind, RunStatus, type Approval, type Run } from "../api";
import type { Cadre } from "../cadre";
import { answer } from "../commands/answer";
import { fitsNotification, heading } from "../words/approval";
import { oneLine } from "../words/plain";
import { outcome } from "../words/run";
import { ask, attempt, inform, warn } from "./messages";

const GOAL_WIDTH = 60;
const TIMELINE = "Show Timeline";

/** Raises each approval once, and says when a run ends. */
export function notify(cadre: Cadre): void {
  const { board } = cadre;
  const raised = new Map<string, CancellationTokenSource>();
  board.on("change", () => {
    // A fact to remember holds no run up, so it only waits in the tree.
    const pending = board.approvals.filter(({ kind }) => kind !== ApprovalKind.MEMORY);
    for (const [id, settled] of raised) {
      if (pending.some((approval) => approval.id === id)) continue;
      settled.cancel();
      raised.delete(id);
    }
    for (const approval of pending.filter(({ id }) => !raised.has(id))) {
      const settled = new CancellationTokenSource();
      raised.set(approval.id, settled);
      void attempt(() => raise(cadre, approval, settled.token));
    }
  });
  board.on("ended", (run) => void attempt(() => announce(run)));
}

async function raise(cadre: Cadre, approval: Approval, settled: CancellationToken): Promise<void> {
  const goal = oneLine(cadre.board.run(approval.runId)?.goal ?? approval.runId, GOAL_WIDTH);
  const whole = fitsNotification(approval);
  const prompt = whole ? approval.prompt : oneLine(approval.prompt);
  const answers = approval.kind === ApprovalKind.QUESTION ? ["Answer"] : ["Approve", "Reject"];
  const buttons = whole && workspace.isTrusted ? [...answers, TIMELINE] : ["Review"];
  const choice = await warn(`${heading(approval)}: ${prompt} — “${goal}”`, ...buttons);

  if (choice === "Approve" || choice === "Reject") {
    await answer(cadre, approval, choice === "Approve");
  } else if (choice === "Answer") {
    const words =
      settled.isCancellationRequested || (await ask(heading(approval), prompt, settled));
    if (typeof words === "string") await answer(cadre, approval, true, words);
    else if (settled.isCancellationRequested) void inform("That question was settled elsewhere.");
  } else if (choice) {
    await commands.executeCommand("cadre.timeline", approval.runId);
  }
}

async function announce(run: Run): Promise<void> {
  if (run.status === RunStatus.CANCELLED) return;
  const show = run.status === RunStatus.SUCCEEDED ? inform : warn;
  const text = `Run ${outcome(run)}: “${oneLine(run.goal, GOAL_WIDTH)}”`;
  const choice = await show(`${text} ${oneLine(run.error)}`.trim(), "Review Changes", TIMELINE);
  if (!choice) return;
  await commands.executeCommand(choice === TIMELINE ? "cadre.timeline" : "cadre.diff", run.id);
}
