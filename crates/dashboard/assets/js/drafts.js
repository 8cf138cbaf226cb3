// What has been typed and not sent. It outlasts a change of page and a reload, but not the tab.

const PREFIX = "cadre.unsent.";

/** @param {string} name */
export const draft = (name) => sessionStorage.getItem(PREFIX + name);

/** @param {string} name @param {string} text none forgets it */
export function keepDraft(name, text) {
  if (text) sessionStorage.setItem(PREFIX + name, text);
  else sessionStorage.removeItem(PREFIX + name);
}

/**
 * Gives a control what was last put in it under `name`, and keeps that from now on.
 * @template {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @param {string} name @param {Control} control
 */
export function remembered(name, control) {
  const kept = draft(name);
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    control.checked = kept !== null;
    control.addEventListener("input", () => keepDraft(name, control.checked ? "ticked" : ""));
    return control;
  }
  const isOnOffer =
    !(control instanceof HTMLSelectElement) || [...control.options].some((it) => it.value === kept);
  if (kept !== null && isOnOffer) control.value = kept;
  control.addEventListener("input", () => keepDraft(name, control.value));
  return control;
}

/** @param {string} [start] only those whose names start so */
export function forgetDrafts(start = "") {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX + start)) sessionStorage.removeItem(key);
  }
}
