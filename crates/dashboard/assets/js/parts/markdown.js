// The little of Markdown that reports use. Links, images and HTML are left as the text they are.

import { h } from "../dom.js";
import { table } from "./basics.js";

/** Each takes a block from the start of the text. @type {[RegExp, (block: RegExpExecArray) => Child][]} */
const BLOCKS = [
  [/^(`{3,}).*\n([^]*?)(?:^\1`* *$|(?![^]))/my, (block) => h("pre", {}, block[2])],
  [/(#{1,6}) (.*)/y, (block) => h(block[1] === "#" ? "h2" : "h3", {}, inline(block[2] ?? ""))],
  [/(?:\|.*\| *(?:\n|$)){2,}/y, ([block]) => grid(rows(block))],
  [
    /(?: *[-*] .*\n?)+/y,
    ([block]) =>
      h(
        "ul",
        {},
        rows(block).map((row) => h("li", {}, inline(row.trim().slice(2)))),
      ),
  ],
  [/(?:>.*\n?)+/y, ([block]) => h("blockquote", "words", block.replace(/^> ?/gm, "").trim())],
  [/(?: {4}.*\n?)+/y, ([block]) => h("pre", {}, block.replace(/^ {4}/gm, ""))],
  [/.+(?:\n(?![#|>]|```| *[-*] ).+)*/y, ([block]) => h("p", "words", inline(block))],
  [/[^]/y, () => null],
];

/** @param {string} text */
export function markdown(text) {
  /** @type {Child[]} */
  const blocks = [];
  for (let position = 0; position < text.length;) {
    for (const [pattern, draw] of BLOCKS) {
      pattern.lastIndex = position;
      const block = pattern.exec(text);
      if (!block) continue;
      position = pattern.lastIndex;
      blocks.push(draw(block));
      break;
    }
  }
  return h("div", "prose", blocks);
}

/** @param {string} block */
const rows = (block) => block.trimEnd().split("\n");

/** @param {string[]} lines */
function grid(lines) {
  const filled = lines.filter((line) => !/^[|: -]+$/.test(line));
  const [headings = [], ...body] = filled.map((line) =>
    line
      .trim()
      .slice(1, -1)
      .split("|")
      .map((cell) => cell.trim()),
  );
  return table(
    headings,
    body.map((cells) => cells.map(inline)),
  );
}

/** @param {string} text */
function inline(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith("`") ? h("code", {}, part.slice(1, -1)) : h("strong", {}, part.slice(2, -2));
  });
}
