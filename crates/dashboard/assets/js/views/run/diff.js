import { at, get, messageOf } from "../../api.js";
import { h, redraw } from "../../dom.js";
import { counted } from "../../format.js";
import { empty } from "../../parts/basics.js";
import { parsePatch } from "../../patch.js";
import { whenWorkChanges } from "./work.js";

/** Files past this many lines in all start folded. */
const OPEN_LINES = 2000;
const SIGNS = { added: "+", removed: "−", same: " ", hunk: " " };

/** @typedef {import("../../patch.js").Line} Line */

/** @type {RunTab} */
export function diff(runId) {
  const element = h("div", "stack");
  const update = whenWorkChanges(async () => {
    try {
      /** @type {{ patch: string }} */
      const { patch } = await get(at`/runs/${runId}/diff`);
      redraw(element, patch, () => changes(parsePatch(patch)));
    } catch (error) {
      redraw(element, null, () => empty("warning", "There is no diff to show", messageOf(error)));
    }
  });
  return { element, update };
}

/** @param {import("../../patch.js").FilePatch[]} files */
function changes(files) {
  if (files.length === 0)
    return empty(
      "file",
      "No changes",
      "Work on a project appears here as each piece is committed to the run's branch.",
    );
  let room = OPEN_LINES;
  const folds = files.map(({ path, notes, lines }) => {
    const title = h(
      "summary",
      {},
      h("code", {}, path),
      notes.map((note) => h("span", "tag", note)),
      tally(lines),
    );
    const fold = h("details", { class: "card patch", open: (room -= lines.length) >= 0 }, title);
    const unfold = () =>
      fold.append(
        h("div", { class: "scroller", tabindex: 0 }, h("table", "code", h("tbody", {}, lines.map(row)))),
      );
    if (fold.open) unfold();
    else fold.addEventListener("toggle", unfold, { once: true });
    return fold;
  });
  return [
    h("p", "facts", `${counted(files.length, "file")} changed`, tally(files.flatMap(({ lines }) => lines))),
    folds,
  ];
}

/** @param {Line[]} lines */
function tally(lines) {
  /** @param {"added" | "removed"} kind */
  const count = (kind) => SIGNS[kind] + lines.filter((line) => line.kind === kind).length;
  return h(
    "span",
    "tally",
    h("b", { "data-tone": "good" }, count("added")),
    h("b", { "data-tone": "bad" }, count("removed")),
  );
}

/** @param {Line} line */
function row({ kind, text, before, after }) {
  return h(
    "tr",
    kind,
    [before, after].map((number) => h("td", "number", number?.toString())),
    h("td", "sign", SIGNS[kind]),
    h("td", {}, text),
  );
}
