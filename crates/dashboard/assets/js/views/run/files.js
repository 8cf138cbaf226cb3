import { at, get, getText, messageOf } from "../../api.js";
import { fill, h, redraw } from "../../dom.js";
import { empty } from "../../parts/basics.js";
import { icon } from "../../parts/icons.js";
import { whenWorkChanges } from "./work.js";

/** @typedef {{ name: string, address: string }} Entry */

/** @type {RunTab} */
export function files(runId) {
  const [element, list, viewer] = [h("div"), h("div", "card file-list"), h("section", "card viewer")];
  /** @type {Api.RunFiles} */
  let listing = { files: [], more_files: false, artifacts: [] };
  /** @type {Entry | undefined} */
  let chosen;

  /** @param {string} title @param {Entry[]} entries */
  const group = (title, entries) =>
    entries.length > 0 && [
      h("h2", "label", title),
      entries.map((entry) =>
        h(
          "button",
          {
            "aria-pressed": String(entry.address === chosen?.address),
            title: entry.name,
            click: () => show(entry),
          },
          icon("file"),
          h("span", "clip", entry.name),
        ),
      ),
    ];

  /** @param {Entry} [wanted] */
  async function show(wanted) {
    const workspace = listing.files.map(({ path }) => ({
      name: path,
      address: at`/runs/${runId}/files/${path}`,
    }));
    const records = listing.artifacts.map((name) => ({
      name,
      address: at`/runs/${runId}/artifacts/${name}`,
    }));
    const entry = (chosen =
      wanted ?? workspace.find(({ name }) => !name.startsWith(".")) ?? workspace[0] ?? records[0]);
    redraw(element, !entry, () =>
      entry
        ? h("div", "browser", list, viewer)
        : empty(
            "file",
            "No files",
            "What the team writes appears here. A workspace that was cleaned up has none.",
          ),
    );
    if (!entry) return;
    fill(
      list,
      group(listing.more_files ? `First ${workspace.length} files` : "Workspace", workspace),
      group("Records", records),
    );
    const { text, failure } = await getText(entry.address).then(
      (text) => ({ text, failure: text.includes("\0") && "This file is not text." }),
      (error) => ({ text: "", failure: messageOf(error) }),
    );
    if (entry !== chosen) return;
    redraw(viewer, [entry, text, failure], () => [
      h("h2", {}, h("code", {}, entry.name)),
      failure ? h("p", "muted", failure) : numbered(text),
    ]);
  }

  const update = whenWorkChanges(async () => {
    listing = await get(at`/runs/${runId}`);
    await show(chosen);
  });
  return { element, update };
}

/** @param {string} text */
function numbered(text) {
  const numbers = text
    .replace(/\n$/, "")
    .split("\n")
    .map((_, index) => index + 1);
  return h(
    "div",
    { class: "scroller source", tabindex: 0 },
    h("pre", { class: "number", "aria-hidden": "true" }, numbers.join("\n")),
    h("pre", {}, text),
  );
}
