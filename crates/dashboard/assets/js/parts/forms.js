import { fill, h } from "../dom.js";
import { whileBusy, withCode } from "./basics.js";

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  return h("div", "field", h("label", {}, h("span", {}, label), control), hint && h("small", {}, hint));
}

/** @param {string} label @param {string} hint */
export function option(label, hint) {
  const box = h("input", { type: "checkbox" });
  return { box, element: h("label", "option", box, h("span", {}, label, h("small", {}, hint))) };
}

/**
 * A form that keeps what was typed, and says why, if `submit` fails.
 * @param {Child} fields @param {string} verb @param {() => unknown} submit @param {Child[]} otherActions
 */
export function form(fields, verb, submit, ...otherActions) {
  const failure = h("p", { class: "notice", "data-tone": "bad", role: "alert" });
  const go = h("button", "primary", verb);
  const element = h("form", {}, fields, failure, h("div", "actions", go, otherActions));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(failure);
    void whileBusy(go, submit, (message) => fill(failure, withCode(message)));
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  return element;
}

/** @param {Record<string, string | boolean>} [attributes] */
export function pathInput(attributes) {
  return h("input", { spellcheck: "false", autocapitalize: "off", ...attributes });
}
