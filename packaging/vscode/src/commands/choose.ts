// Which run a command is for.
import type { Run } from "../api";
import type { Cadre } from "../cadre";
import { NO_LIMIT, type Client } from "../daemon/client";
import { runInFront } from "../views/changes";
import { inform, pick } from "../views/messages";
import { RunNode } from "../views/trees/tree";
import { actions } from "../words/actions";
import { dotted } from "../words/format";
import { oneLine } from "../words/plain";
import { finish } from "../words/queue";
import { ENDINGS, standing } from "../words/run";

const ENDED_RUNS_OFFERED = 200;

/** The run that was clicked, else the one whose changes are in front, else the user's pick. */
export async function chooseRun(cadre: Cadre, command: string, target: unknown) {
  const { runs } = await cadre.link.require();
  const runId = clicked(target) ?? runInFront();
  if (runId) return (await runs.getRun({ runId })).run;

  const open = (await runs.listRuns({ liveOnly: true, limit: NO_LIMIT })).runs;
  const ended = (await runs.listRuns({ statuses: ENDINGS, limit: ENDED_RUNS_OFFERED })).runs;
  const inLine = open.filter(({ queue }) => queue?.inLine).reverse();
  const items = [...open.filter(({ queue }) => !queue?.inLine), ...ended, ...inLine]
    .filter((run) => ["timeline", ...actions(run)].includes(command))
    .map((run) => ({
      label: oneLine(run.goal),
      description: dotted(standing(run, new Date()), run.org, run.id),
      run,
    }));
  if (items.length > 0) return (await pick("Which run?", items))?.run;
  void inform("There is no run to do that with.");
  return undefined;
}

/** The job that was clicked, else the user's pick from the whole queue. */
export async function chooseJob(cadre: Cadre, target?: unknown): Promise<Run | undefined> {
  const client = await cadre.link.require();
  const runId = clicked(target) ?? (await pickJob(client));
  return runId ? (await client.runs.getRun({ runId })).run : undefined;
}

async function pickJob({ queue }: Client): Promise<string | undefined> {
  const [{ jobs }, now] = [await queue.listQueue({}), new Date()];
  const items = jobs.map(({ run, expectedFinish }, index) => ({
    label: `${index + 1}. ${oneLine(run?.goal ?? "")}`,
    description: dotted(finish(expectedFinish, now), run && standing(run, now), run?.id),
    runId: run?.id,
  }));
  if (items.length > 0) return (await pick("Which job?", items))?.runId;
  void inform("The queue is empty.");
  return undefined;
}

function clicked(target: unknown): string | undefined {
  if (target instanceof RunNode) return target.runId;
  return typeof target === "string" ? target : undefined;
}
