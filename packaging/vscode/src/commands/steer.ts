import { RunStatus, type Run } from "../api";
import type { Board } from "../daemon/board";
import type { Client } from "../daemon/client";
import { ask, confirm } from "../views/messages";
import type { SteeringAction } from "../words/actions";
import { plural } from "../words/format";
import { oneLine } from "../words/plain";
import { mentionVolatileKeys } from "./spec";

/** A command that changes a run. */
export type Steer = (client: Client, run: Run, board: Board) => Promise<unknown>;

/** What resuming grants a run that has spent its budget. */
const MORE_CALLS = 20n;

export const steering: Record<SteeringAction, Steer> = {
  async say({ runs }, { id, goal }) {
    const text = await ask(oneLine(goal), "The team hears this at its next call.");
    if (text) await runs.sendMessage({ runId: id, text });
  },

  pause: ({ runs }, { id }) => runs.pauseRun({ runId: id }),

  async resume(client, { id, status, error }) {
    const addCalls = status === RunStatus.STOPPED ? MORE_CALLS : 0n;
    if (addCalls && !(await confirm(`Allow ${plural(addCalls, "more call")}?`, error, "Resume")))
      return;
    const environment = await client.environment();
    mentionVolatileKeys(await client.runs.resumeRun({ runId: id, addCalls, environment }));
  },

  async continue(client, run) {
    const goal = await ask(oneLine(run.goal), "What should the team do next?");
    if (!goal) return;
    const environment = await client.environment();
    mentionVolatileKeys(await client.runs.continueRun({ runId: run.id, goal, environment }));
  },

  async cancel({ runs }, { id, goal }) {
    const detail = `${oneLine(goal)}\n\nIts work so far is kept.`;
    if (await confirm("Stop this run?", detail, "Stop Run")) await runs.cancelRun({ runId: id });
  },

  markReviewed: ({ runs }, { id }) => runs.markRunReviewed({ runId: id }),
};
