// Where a message is typed, with a menu that completes slash commands.

import { fill, h } from "../../dom.js";
import { draft, keepDraft } from "../../drafts.js";
import { whileBusy, withCode } from "../../parts/basics.js";

/** @typedef {{ line: string, about: string }} Completion */

/**
 * @param {string} chatId what is typed is kept under it until it is sent
 * @param {object} hooks
 * @param {(text: string) => Promise<unknown>} hooks.submit
 * @param {(text: string) => Completion[]} hooks.complete
 * @param {() => string} hooks.lastMessage
 * @param {HTMLElement} hooks.stop the button that interrupts
 */
export function composer(chatId, { submit, complete, lastMessage, stop }) {
  const menu = h("ul", { id: "completions", class: "menu", role: "listbox", "aria-label": "Commands" });
  const box = h("textarea", {
    rows: 1,
    autofocus: true,
    "aria-label": "Message",
    "aria-autocomplete": "list",
    "aria-controls": menu.id,
    placeholder: "Ask, or / for commands",
  });
  const failure = h("p", { class: "notice", "data-tone": "bad", role: "alert" });
  const go = h("button", { type: "button", class: "primary", click: send }, "Send");
  /** @type {Completion[]} */
  let offered = [];
  let chosen = 0;

  /** @param {Completion[]} completions */
  function offer(completions, place = 0) {
    [offered, chosen] = [completions, place];
    const items = completions.map(({ line, about }, index) =>
      h(
        "li",
        {
          id: `completion-${index}`,
          role: "option",
          "aria-selected": String(index === place),
          click: () => accept(line),
        },
        h("code", {}, line),
        h("small", "clip", about),
      ),
    );
    fill(menu, items);
    box.setAttribute("aria-activedescendant", items[place]?.id ?? "");
    items[place]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} text */
  function write(text) {
    box.value = text;
    changed();
  }

  function changed() {
    fill(failure);
    offer(complete(box.value));
    keepDraft(chatId, box.value);
  }

  /** @param {string} line */
  function accept(line) {
    write(line);
    send();
  }

  function send() {
    const text = box.value;
    if (!text.trim()) return;
    offer([]);
    box.focus();
    // What was typed in the meantime stays.
    const deliver = () =>
      submit(text).then(() => box.value.startsWith(text) && write(box.value.slice(text.length)));
    void whileBusy(go, deliver, (message) => fill(failure, withCode(message)));
  }

  /** What a key does here, if anything. @param {KeyboardEvent} event */
  function actionOf({ key, shiftKey, isComposing }) {
    const line = offered[chosen]?.line;
    if (isComposing || shiftKey) return null;
    if (line) {
      /** @param {number} step */
      const move = (step) => () => offer(offered, (chosen + step + offered.length) % offered.length);
      const keys = {
        ArrowDown: move(1),
        ArrowUp: move(-1),
        Tab: () => write(`${line} `),
        Enter: () => accept(line),
        Escape: () => offer([]),
      };
      return new Map(Object.entries(keys)).get(key);
    }
    if (key === "ArrowUp" && !box.value) return () => write(lastMessage());
    // A touch keyboard has no other way to a new line.
    return key === "Enter" && !matchMedia("(pointer: coarse)").matches ? send : null;
  }

  box.value = draft(chatId) ?? "";
  box.addEventListener("input", changed);
  box.addEventListener("blur", () => offer([]));
  box.addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  // Otherwise the box would lose the focus, and the menu would close before the click.
  menu.addEventListener("mousedown", (event) => event.preventDefault());
  return { element: [failure, h("div", "composer", menu, box, stop, go)], focus: () => box.focus() };
}
