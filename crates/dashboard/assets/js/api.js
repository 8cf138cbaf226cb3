// Calls to the HTTP API.

import { inPageTerms } from "./advice.js";
import { signOut, token } from "./session.js";

/** What the server said when it refused. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A path with each value escaped. @param {TemplateStringsArray} parts @param {(string | number)[]} values */
export function at(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options = {}) {
  const headers = { authorization: `Bearer ${token() ?? ""}`, "content-type": "application/json" };
  const response = await fetch(`/api/v1${path}`, { ...options, headers }).catch((cause) => {
    throw new Error("The dashboard does not answer. Is `cadrectl serve` still running?", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) signOut();
  /** @type {{ detail?: string | { errors: string[] } }} */
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new Refusal(
    response.status,
    typeof detail === "string" ? inPageTerms(detail) : detail.errors.join("\n"),
  );
}

/** @template T @param {string} path @returns {Promise<T>} */
export async function get(path) {
  return (await request(path)).json();
}

/** @param {string} path */
export async function getText(path) {
  const response = await request(path);
  // `response.text()` takes everything for UTF-8.
  const charset = response.headers.get("content-type")?.split("charset=")[1];
  return new TextDecoder(charset).decode(await response.arrayBuffer());
}

/** @template T @param {"POST" | "PUT" | "PATCH" | "DELETE"} method @param {string} path @param {object} [body] @returns {Promise<T>} */
export async function send(method, path, body = {}) {
  return (await request(path, { method, body: JSON.stringify(body) })).json();
}

/**
 * Server-sent events. EventSource cannot send a token.
 * @param {string} path @param {AbortSignal} signal
 */
export async function* stream(path, signal) {
  const { body } = await request(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let [name, unfinished] = ["", ""];
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice("event:".length).trim();
      if (line.startsWith("data:")) yield { name, data: JSON.parse(line.slice("data:".length)) };
    }
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
