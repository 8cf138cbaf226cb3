import { commands } from "vscode";
import { ExecPolicy, type RunSpec } from "../api";
import type { Cadre } from "../cadre";
import type { Client } from "../daemon/client";
import { ask, confirm, inform } from "../views/messages";
import type { QueueAction } from "../words/actions";
import { oneLine } from "../words/plain";
import { parsePosition } from "../words/queue";
import { hasBegun } from "../words/run";
import { askForSpec, submit } from "./spec";
import { steering, type Steer } from "./steer";

const POSITIONS = "Type a number from 1, first or last.";

export async function addJob(cadre: Cadre): Promise<void> {
  const spec = await askForSpec(cadre, "Job");
  if (!spec || !(await settlePermission(await cadre.trustedClient(), spec))) return;
  const reply = await submit(spec, (await cadre.trustedClient()).queue.addToQueue);
  if (reply?.jobs[0]?.alreadyAdded) void inform("That job is in the queue already.");
  if (reply) await commands.executeCommand("cadre.queue.focus");
}

/** A job begins when no one may be there to ask, so this asks now and puts a yes into `spec`. */
async function settlePermission({ runs }: Client, spec: RunSpec): Promise<boolean> {
  const { prompt, needsNoSandbox } = await runs.getPermissionNeeded({ spec });
  if (!prompt) return true;
  const [question = "", ...particulars] = prompt.split("\n");
  if (!(await confirm(question, particulars.join("\n"), "Allow and Add"))) return false;
  [spec.exec, spec.noSandbox] = [ExecPolicy.ALLOWED, needsNoSandbox];
  return true;
}

export const queueing: Record<QueueAction, Steer> = {
  async move({ queue }, { id, goal }, board) {
    const validateInput = (text: string) => (parsePosition(text) ? undefined : POSITIONS);
    const typed = await ask(oneLine(goal), `Its new place. ${POSITIONS}`, { validateInput });
    const position = parsePosition(typed ?? "");
    if (!position) return;
    await queue.moveInQueue({ runId: id, position });
    board.refreshAll();
  },

  async remove(client, run, board) {
    // It may have begun since it was offered.
    if (hasBegun(run)) return steering.cancel(client, run, board);
    await client.runs.cancelRun({ runId: run.id });
    const undo = await inform(`Removed “${oneLine(run.goal)}” from the queue.`, "Put Back");
    return undo && commands.executeCommand("cadre.resume", run.id);
  },
};
