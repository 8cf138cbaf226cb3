// Text from models, files and providers is data. These keep the editor from reading it as more.

/** Control codes, and the marks that reorder text so that it reads as something else. */
const HIDDEN = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const WORD_JOINER = "\u2060";

/** For a place that shows text as it is. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, "\ufffd");
}

/** Also breaks `[words](command:…)` and `$(icon)`, which notifications and labels act on. */
export function inert(text: string): string {
  return printable(text).replace(/(?<=[\]$])\(/g, `${WORD_JOINER}(`);
}

export function oneLine(text: string, most = 120): string {
  const characters = Array.from(printable(text).replace(/\s+/g, " ").trim());
  return characters.length > most
    ? `${characters.slice(0, most - 1).join("")}…`
    : characters.join("");
}
