import { commands, type Disposable } from "vscode";
import type { Run } from "../api";
import type { Cadre } from "../cadre";
import { attempt, inform, pick } from "../views/messages";
import { review, runUnderReview } from "../views/review";
import { showQuota } from "../views/status-bar";
import type { Timelines } from "../views/timeline";
import { RunNode } from "../views/tree";
import { dotted } from "../words/format";
import { oneLine } from "../words/plain";
import { actions, standing } from "../words/run";
import { start } from "./start";
import { steering } from "./steer";

const RUNS_OFFERED = 200;

export function registerCommands(cadre: Cadre, timelines: Timelines): Disposable[] {
  const command = (name: string, work: (target: unknown) => unknown) =>
    commands.registerCommand(`cadre.${name}`, (target: unknown) => attempt(() => work(target)));
  const onRun = (name: string, work: (run: Run) => unknown) =>
    command(name, async (target) => {
      const run = await chooseRun(cadre, name, target);
      if (run) await work(run);
    });

  return [
    command("startDaemon", () => cadre.trustedClient()),
    command("quota", () => showQuota(cadre)),
    command("start", async () => {
      const run = await start(cadre);
      if (run) timelines.show(run);
    }),
    onRun("timeline", (run) => timelines.show(run)),
    onRun("diff", review),
    ...Object.entries(steering).map(([name, steer]) =>
      onRun(name, async (run) => steer(await cadre.trustedClient(), run)),
    ),
  ];
}

/** The run that was clicked, else the one whose changes are in front, else the user's pick. */
async function chooseRun(cadre: Cadre, command: string, target: unknown): Promise<Run | undefined> {
  const { runs } = await cadre.link.require();
  const clicked = target instanceof RunNode ? target.runId : target;
  const runId = typeof clicked === "string" ? clicked : runUnderReview();
  if (runId) return (await runs.getRun({ runId })).run;

  const fits = (run: Run) => ["timeline", ...actions(run)].includes(command);
  const recent = (await runs.listRuns({ limit: RUNS_OFFERED })).runs;
  const items = recent.filter(fits).map((run) => ({
    label: oneLine(run.goal),
    description: dotted(standing(run, new Date()), run.org, run.id),
    run,
  }));
  if (items.length > 0) return (await pick("Which run?", items))?.run;
  void inform("There is no run to do that with.");
  return undefined;
}
