// An org's YAML, checked by the daemon as it is typed.

import { at, get, messageOf, send } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { may } from "../me.js";
import { button, card, heading, toast, withCode } from "../parts/basics.js";
import { field, form } from "../parts/forms.js";
import { deleteOrg, mayChange, saveOrg, whose } from "./org-changes.js";

const PAUSE_MS = 250;

/**
 * Unsaved text by org, with the version that it began as, so that a look at another page loses nothing.
 * @type {Map<string, { yaml: string, version: string }>}
 */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** @type {View} */
export async function orgEditor([name = ""]) {
  /** @type {Api.Org} */
  const org = await get(at`/orgs/${name}`);
  const text = h(
    "textarea",
    { "aria-label": "Org file", readonly: !may("run"), spellcheck: "false", autocapitalize: "off" },
    org.yaml,
  );
  const saved = text.value;
  const { version } = drafts.get(name) ?? org;
  text.value = drafts.get(name)?.yaml ?? saved;
  const saveAs = h("input", { value: name, required: true, spellcheck: "false", autocapitalize: "off" });
  // The lines are drawn a second time, unseen, under the text: that numbers and marks them even when they wrap.
  const underlay = h("div", { class: "underlay", "aria-hidden": "true" });
  const verdict = h("div", { class: "stack", "aria-live": "polite" });

  /** @param {Api.Problem[]} problems */
  function mark(problems) {
    fill(
      underlay,
      text.value.split("\n").map((line, index) => {
        const problem = problems.find((it) => it.line === index + 1);
        return h("div", { class: problem && "wrong" }, line, problem && h("em", {}, problem.message));
      }),
    );
  }

  async function check() {
    const yaml = text.value;
    /** @type {Api.Org} */
    const { problems = [], tree } = await send("POST", "/orgs/validate", { yaml });
    if (yaml !== text.value) return;
    mark(problems);
    text.ariaInvalid = String(problems.length > 0);
    fill(
      verdict,
      problems.length > 0
        ? card(
            counted(problems.length, "problem"),
            problems.map((problem) => problemLink(problem, text)),
          )
        : card(
            "Workflow",
            h("pre", "tree", tree),
            h("p", { class: "notice", "data-tone": "good" }, "This org is valid."),
          ),
    );
  }

  let timer = 0;
  text.addEventListener("input", () => {
    if (text.value === saved) drafts.delete(name);
    else drafts.set(name, { yaml: text.value, version });
    mark([]);
    clearTimeout(timer);
    timer = setTimeout(() => check().catch((error) => toast(messageOf(error), "bad")), PAUSE_MS);
  });

  async function save() {
    const [target, yaml] = [saveAs.value.trim(), text.value];
    await saveOrg({ name, version }, target, yaml, (written) => {
      if (text.value === yaml) drafts.delete(name);
      else if (target === name) drafts.set(name, { yaml: text.value, version: written.version });
      toast(`Saved ${target}.`);
      // What the page says of the org, such as whose it is, may have changed too.
      if (target === name) dispatchEvent(new HashChangeEvent("hashchange"));
      else location.hash = at`#/orgs/${target}`;
    });
  }
  function remove() {
    deleteOrg(org, () => {
      drafts.delete(name);
      location.hash = "#/orgs";
    });
  }

  await check();
  const isBuiltIn = org.source.startsWith("template");
  const hint =
    isBuiltIn || !mayChange(org)
      ? "Give it a new name to save a copy of your own."
      : "A new name saves a copy.";
  return [
    heading(
      name,
      [h("span", "tag", whose(org)), " ", org.description],
      mayChange(org) && !isBuiltIn && button("Delete", remove),
      may("run") && h("a", { class: "button", href: at`#/new/${name}` }, "Start a run"),
    ),
    h(
      "div",
      "split",
      h("div", "card editor", h("div", "sheet", underlay, text)),
      h(
        "div",
        "stack beside",
        verdict,
        may("run") && card(null, form(field("Save as", saveAs, hint), "Save", save)),
      ),
    ),
  ];
}

/** @param {Api.Problem} problem @param {HTMLTextAreaElement} text */
function problemLink({ line, column, path, message, suggestion }, text) {
  function goThere() {
    const start = text.value.split("\n", line - 1).reduce((length, above) => length + above.length + 1, 0);
    text.setSelectionRange(start + column - 1, start + column - 1);
    text.focus();
  }
  return h(
    "button",
    { class: "problem", click: goThere },
    h("small", {}, `Line ${line}`, path && ` · ${path}`),
    h("span", {}, withCode(message)),
    suggestion && h("small", {}, withCode(suggestion)),
  );
}
