import type { Disposable } from "vscode";
import type { QueuedJob } from "../../api";
import type { Cadre } from "../../cadre";
import { dotted, exact } from "../../words/format";
import { finish } from "../../words/queue";
import { standing } from "../../words/run";
import { moreNodes, noteNode, runNode, showTree, type RunNode } from "./tree";

/** The front of the queue, in order, with when each job should finish. */
export function showQueueTree(cadre: Cadre): Disposable {
  const { board } = cadre;
  return showTree(cadre, "cadre.queue", {
    roots() {
      const { jobs, total } = board.queue;
      return [...jobs.flatMap(jobNodes), ...moreNodes(total - jobs.length, "cadre.findJob")];
    },
    decorate(view) {
      if (board.queue.total > 0) view.description = exact(board.queue.total);
    },
  });
}

function jobNodes({ run, expectedFinish }: QueuedJob, index: number): RunNode[] {
  if (!run) return [];
  const now = new Date();
  const note = noteNode(run, dotted(finish(expectedFinish, now), standing(run, now)));
  return [runNode(run, `${index + 1}. ${run.goal}`, "").nest([note])];
}
