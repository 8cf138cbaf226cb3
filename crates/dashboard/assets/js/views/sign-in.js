import { h } from "../dom.js";
import { withCode } from "../parts/basics.js";
import { field, form, option } from "../parts/forms.js";
import { keepToken } from "../session.js";

export function signIn() {
  const token = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const lasting = option("Stay signed in", "Otherwise this tab forgets the token when it closes.");

  async function submit() {
    const value = token.value.trim();
    const response = await fetch("/api/v1/me", { headers: { authorization: `Bearer ${value}` } });
    if (!response.ok) throw new Error((await response.json()).detail);
    keepToken(value, lasting.box.checked);
    location.reload();
  }
  return h(
    "main",
    "sign-in card",
    h("img", { src: "/icon.svg", alt: "" }),
    h("h1", {}, "Sign in to Cadre"),
    h("p", "muted", withCode("Run `cadrectl ui`, or paste your token. The owner's is in `~/.cadre/token`.")),
    form([field("Token", token), lasting.element], "Sign in", submit),
  );
}
