// Choosing where a chat works.

import { at, send } from "../../api.js";
import { h } from "../../dom.js";
import { me } from "../../me.js";
import { card, heading } from "../../parts/basics.js";
import { field, form, option, pathInput } from "../../parts/forms.js";

/** @param {object} opening */
export async function openChat(opening) {
  /** @type {Api.Chat} */
  const { id } = await send("POST", "/chats", opening);
  location.hash = at`#/chat/${id}`;
}

/** @param {Api.Chat[]} earlier */
export function newChat(earlier) {
  const known = new Set([me().chat_folder, ...earlier.map(({ folder }) => folder), ...me().projects]);
  const folders = h(
    "datalist",
    { id: "folders" },
    [...known].map((value) => value && h("option", { value })),
  );
  const folder = pathInput({
    list: folders.id,
    value: earlier[0]?.folder ?? me().chat_folder ?? "",
    required: true,
    autofocus: true,
    placeholder: "/path/to/your/project",
  });
  const secret = option("Private", "Only providers that do not train on what they are sent.");
  const demo = option("Demo model", "A scripted model that needs no key.");
  const fields = [
    field("Folder", folder, "The agent edits its files in place. You can undo each turn's edits."),
    folders,
    h("div", "options", secret.element, demo.element),
  ];
  const start = () =>
    openChat({
      folder: folder.value.trim(),
      privacy: secret.box.checked ? "private" : "standard",
      demo: demo.box.checked,
    });
  return h(
    "div",
    "opening stack",
    heading("Chat", "One agent at your side. It works only while you have the chat open."),
    card(null, form(fields, "Start chat", start)),
  );
}
