// Keeps views up to date. One stream says which runs have changed, and each view asks again.

import { messageOf, request } from "./api.js";

const RETRY_MS = 2000;
/** A busy run changes many times a second, which no one can read. */
const REST_MS = 250;

/** @type {Set<(change: Api.Change) => void>} */
const listeners = new Set();

/** @param {number} ms */
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** @param {Api.Change} [change] by default, that anything may have changed */
export function announce(change = { runs: [], complete: true }) {
  for (const listener of listeners) listener(change);
}

/**
 * Calls `refresh` now, and after each change until `signal` is aborted; never twice at once.
 * @param {AbortSignal} signal @param {() => Promise<void>} refresh
 * @param {{ run?: string, everyMs?: number }} [options] only this run's changes; also as time passes
 */
export async function keepFresh(signal, refresh, { run, everyMs } = {}) {
  let [busy, stale] = [true, false];
  const catchUp = async () => {
    if (busy) return;
    busy = true;
    while (stale && !signal.aborted) {
      stale = false;
      // If the daemon is away, the shell says so, and its return is a change.
      await refresh().catch((error) => console.warn(messageOf(error)));
      await sleep(REST_MS);
    }
    busy = false;
  };
  const notice = () => {
    stale = true;
    void catchUp();
  };
  /** @param {Api.Change} change */
  const listener = (change) => {
    if (!run || change.complete || change.runs.some(({ id }) => id === run)) notice();
  };
  signal.throwIfAborted();
  listeners.add(listener);
  const timer = everyMs && setInterval(() => document.hidden || notice(), everyMs);
  signal.addEventListener("abort", () => {
    listeners.delete(listener);
    clearInterval(timer);
  });
  await refresh();
  busy = false;
  void catchUp();
}

/**
 * Listens for as long as the page is open. A hidden tab hangs up, since a browser allows
 * a site only six connections.
 * @param {(trouble: string | null) => void} report
 */
export async function listen(report) {
  for (;;) {
    while (document.hidden) {
      await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    }
    const line = new AbortController();
    document.addEventListener("visibilitychange", () => line.abort(), { signal: line.signal });
    try {
      for await (const change of changes(line.signal)) {
        report(null);
        announce(change);
      }
      throw new Error("The daemon has gone away.");
    } catch (error) {
      if (line.signal.aborted) continue;
      line.abort();
      report(messageOf(error));
      await sleep(RETRY_MS);
    }
  }
}

/** EventSource cannot send a token. @param {AbortSignal} signal @returns {AsyncGenerator<Api.Change>} */
async function* changes(signal) {
  const { body } = await request("/changes", { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
