// The changes to files, line by line.

import { h } from "../dom.js";

const SIGNS = { added: "+", removed: "−", same: " ", hunk: " " };

/** @typedef {import("../patch.js").Line} Line */

/** @param {import("../patch.js").FilePatch[]} files @param {number} room files past this many lines in all start folded */
export function patchCards(files, room) {
  return files.map(({ path, notes, lines }) => {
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
}

/** @param {Line[]} lines */
export function tally(lines) {
  /** @param {Line["kind"]} kind */
  const count = (kind) => lines.filter((line) => line.kind === kind).length;
  return diffSize({ added: count("added"), removed: count("removed") });
}

/** @param {{ added: number, removed: number }} size */
export function diffSize({ added, removed }) {
  return h(
    "span",
    "tally",
    h("b", { "data-tone": "good" }, SIGNS.added + added),
    h("b", { "data-tone": "bad" }, SIGNS.removed + removed),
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
