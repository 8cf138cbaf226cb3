// What the browser remembers: the token, for this tab unless asked otherwise, and the theme.

const TOKEN = "cadre.token";
const THEME = "cadre.theme";

export function token() {
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
}

/** @param {string} value @param {boolean} lasting */
export function keepToken(value, lasting) {
  (lasting ? localStorage : sessionStorage).setItem(TOKEN, value);
}

/** Moves the token of a `cadrectl ui` link out of the address bar. */
export function takeTokenFromLink() {
  const value = /^#token=([\w.~+/=-]+)$/.exec(location.hash)?.[1];
  if (!value) return;
  keepToken(value, false);
  history.replaceState(null, "", "#/runs");
}

export function signOut() {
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
