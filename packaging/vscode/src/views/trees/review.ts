import type { Disposable } from "vscode";
import type { Run } from "../../api";
import type { Cadre } from "../../cadre";
import { diffSize, dotted, exact, plural } from "../../words/format";
import { hasEnded, standing } from "../../words/run";
import { moreNodes, noteNode, runNode, showTree, type RunNode } from "./tree";

const MOST_SHOWN = 40;

/** The runs that need the owner. A click starts the review with that one. */
export function showReviewTree(cadre: Cadre): Disposable {
  const { board } = cadre;
  return showTree(cadre, "cadre.toReview", {
    roots() {
      const runs = board.toReview;
      const rest = moreNodes(runs.length - MOST_SHOWN, "cadre.review");
      return [...runs.slice(0, MOST_SHOWN).map(reviewNode), ...rest];
    },
    decorate(view) {
      // The others are counted by their requests, on the tree of runs.
      const value = board.toReview.filter(hasEnded).length;
      view.badge = { value, tooltip: `${plural(value, "run")} to review` };
      if (board.toReview.length > 0) view.description = exact(board.toReview.length);
    },
  });
}

function reviewNode(run: Run): RunNode {
  const size = hasEnded(run) && run.size && diffSize(run.size);
  const note = noteNode(run, dotted(standing(run, new Date()), size));
  const node = runNode(run, run.goal, "").nest([note]);
  node.command = note.command = { command: "cadre.review", title: "Review", arguments: [run.id] };
  return node;
}
