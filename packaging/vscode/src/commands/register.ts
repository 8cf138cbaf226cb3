import { commands, type Disposable } from "vscode";
import type { Run } from "../api";
import type { Cadre } from "../cadre";
import { showChanges } from "../views/changes";
import { attempt } from "../views/messages";
import { Review } from "../views/review";
import { showQuota } from "../views/status-bar";
import type { Timelines } from "../views/timeline";
import { branching } from "./branch";
import { chooseJob, chooseRun } from "./choose";
import { addJob, queueing } from "./queue";
import { start } from "./start";
import { steering } from "./steer";

export function registerCommands(cadre: Cadre, timelines: Timelines): Disposable[] {
  const review = new Review(cadre, timelines);
  const command = (name: string, work: (target: unknown) => unknown) =>
    commands.registerCommand(`cadre.${name}`, (target: unknown) => attempt(() => work(target)));
  const onRun = (name: string, work: (run: Run) => unknown) =>
    command(name, async (target) => {
      const run = await (name in queueing
        ? chooseJob(cadre, target)
        : chooseRun(cadre, name, target));
      if (run) await work(run);
    });
  const follow = (run: Run | undefined) => run && timelines.show(run);

  return [
    command("startDaemon", () => cadre.trustedClient()),
    command("quota", () => showQuota(cadre)),
    command("start", async () => follow(await start(cadre))),
    command("add", () => addJob(cadre)),
    command("findJob", async () => follow(await chooseJob(cadre))),
    command("review", (first) => review.start(typeof first === "string" ? first : undefined)),
    command("skip", () => review.skip()),
    onRun("timeline", follow),
    onRun("diff", (run) => showChanges(cadre, run)),
    ...Object.entries({ ...steering, ...branching, ...queueing }).map(([name, steer]) =>
      onRun(name, async (run) => steer(await cadre.trustedClient(), run, cadre.board)),
    ),
  ];
}
