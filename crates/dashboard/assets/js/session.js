// What the browser remembers: the token, for this tab unless asked otherwise, and the theme.

import { forgetDrafts } from "./drafts.js";

const TOKEN = "cadre.token";
const THEME = "cadre.theme";

export function token() {
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
}

/** Whether the token outlasts this tab. */
export const staysSignedIn = () => token() === localStorage.getItem(TOKEN);

/** @param {string} value @param {boolean} lasting */
export function keepToken(value, lasting) {
  (lasting ? localStorage : sessionStorage).setItem(TOKEN, value);
}

/** Moves the token of a `cadrectl ui` link out of the address bar. */
export function takeTokenFromLink() {
  const value = /^#token=([\w.~+/=-]+)$/.exec(location.hash)?.[1];
  if (!value) return;
  if (value !== token()) forgetDrafts();
  keepToken(value, false);
  history.replaceState(null, "", "#/runs");
}

/** Starts afresh once the token is another, by a pasted link or from another tab. */
export function reloadForAnotherToken() {
  const first = token();
  function check() {
    takeTokenFromLink();
    if (token() === first) return;
    if (first) forgetDrafts();
    location.reload();
  }
  for (const change of ["hashchange", "storage"]) addEventListener(change, check);
}

export function signOut() {
  forgetDrafts();
  sessionStorage.removeItem(TOKEN);
  localStorage.removeItem(TOKEN);
  location.reload();
}

export function applyTheme() {
  document.documentElement.dataset["theme"] = localStorage.getItem(THEME) ?? "system";
}

/** Goes to the opposite of the system's theme, or back to following it. */
export function switchTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(THEME) === opposite) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, opposite);
  applyTheme();
}
