import { messageOf } from "../api.js";
import { h } from "../dom.js";
import { toast } from "./basics.js";
import { form } from "./forms.js";

/**
 * A form in a modal dialog, which closes once `submit` has worked, or when the page is left.
 *
 * "Go back" always means that nothing was done. So it abandons `prepare`, which may be slow but
 * must change nothing, and it cannot be pressed during `submit`.
 * @param {string} title @param {Child} fields @param {string} verb @param {() => unknown} submit
 * @param {{ prepare?: () => Promise<unknown>, look?: string, other?: Child }} [options]
 */
export function dialog(title, fields, verb, submit, { prepare, look, other } = {}) {
  const element = h("dialog", { "aria-label": title }, h("h2", {}, title));
  const back = h("button", { type: "button", click: () => element.close() }, "Go back");

  async function act() {
    await prepare?.();
    if (!element.open) return;
    back.disabled = true;
    try {
      await submit();
      element.close();
    } catch (error) {
      if (element.open) throw error;
      toast(messageOf(error), "bad");
    } finally {
      back.disabled = false;
    }
  }

  const shown = new AbortController();
  addEventListener("hashchange", () => element.close(), { signal: shown.signal });
  element.addEventListener("cancel", (event) => back.disabled && event.preventDefault());
  element.addEventListener("close", () => {
    shown.abort();
    element.remove();
  });
  element.append(form(fields, verb, act, other, back));
  if (look) element.querySelector(".primary")?.classList.add(look);
  document.body.append(element);
  element.showModal();
}
