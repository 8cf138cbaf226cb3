// Every notification, dialog and picker goes through here, so that no text in one is acted on.
import { window, type CancellationToken, type QuickPickItem } from "vscode";
import { explain } from "../daemon/errors";
import { inert } from "../words/plain";

export function inform<T extends string>(text: string, ...buttons: T[]): Thenable<T | undefined> {
  return window.showInformationMessage(inert(text), ...buttons);
}

export function warn<T extends string>(text: string, ...buttons: T[]): Thenable<T | undefined> {
  return window.showWarningMessage(inert(text), ...buttons);
}

export function confirm<T extends string>(question: string, detail: string, ...buttons: T[]) {
  const options = { modal: true, detail: inert(detail) };
  return window.showInformationMessage(inert(question), options, ...buttons);
}

interface Asking {
  /** Says what is wrong with an answer. Without it, any will do that is not blank. */
  validateInput?: (text: string) => string | undefined;
  withdrawn?: CancellationToken;
}

const notBlank = (text: string) => (text.trim() ? undefined : "Type something, or Escape.");

/** Gives nothing if the box is dismissed or `withdrawn`. */
export function ask(
  title: string,
  prompt: string,
  { validateInput = notBlank, withdrawn }: Asking = {},
) {
  const options = { title: inert(title), prompt: inert(prompt), ignoreFocusOut: true };
  return window.showInputBox({ ...options, validateInput }, withdrawn);
}

export function pick<T extends QuickPickItem>(title: string, items: T[]): Thenable<T | undefined> {
  const shown = items.map((item) => ({
    ...item,
    label: inert(item.label),
    description: item.description && inert(item.description),
    detail: item.detail && inert(item.detail),
  }));
  return window.showQuickPick(shown, { title, matchOnDescription: true, ignoreFocusOut: true });
}

/** Does something for the user, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    void window.showErrorMessage(inert(explain(error)));
  }
}
