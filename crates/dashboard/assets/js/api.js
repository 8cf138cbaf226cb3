// Calls to the HTTP API.

import { signOut, token } from "./session.js";

/** A path with each value escaped. @param {TemplateStringsArray} parts @param {(string | number)[]} values */
export function at(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * Throws what the server said if it refuses.
 * @param {string} path @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  const headers = { authorization: `Bearer ${token() ?? ""}`, "content-type": "application/json" };
  const response = await fetch(`/api/v1${path}`, { ...options, headers }).catch((cause) => {
    throw new Error("The dashboard does not answer. Is `cadrectl serve` still running?", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) signOut();
  /** @type {{ detail?: string | { errors: string[] } }} */
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : detail.errors.join("\n"));
}

/** @template T @param {string} path @returns {Promise<T>} */
export async function get(path) {
  return (await request(path)).json();
}

/** @param {string} path */
export async function getText(path) {
  return (await request(path)).text();
}

/** @template T @param {"POST" | "PUT" | "DELETE"} method @param {string} path @param {object} [body] @returns {Promise<T>} */
export async function send(method, path, body = {}) {
  return (await request(path, { method, body: JSON.stringify(body) })).json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
