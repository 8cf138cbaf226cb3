import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { RunStatus, type Run } from "../api";
import { moment, word } from "./format";

/** A place beyond any queue's end. */
const LAST = 2 ** 32 - 1;

export function finish(expected: Timestamp | undefined, now: Date): string {
  return expected ? `done around ${moment(expected, now)}` : "no estimate";
}

/** Reads a place in the queue: a number from 1, `first` or `last`. */
export function parsePosition(typed: string): number | undefined {
  const text = typed.trim().toLowerCase();
  if (text === "first") return 1;
  if (text === "last") return LAST;
  return /^[1-9]\d*$/.test(text) ? Math.min(Number(text), LAST) : undefined;
}

/** How some jobs ended, successes first. */
export function summary(jobs: Run[]): string {
  const statuses = jobs.map(({ status }) => status).sort((a, b) => a - b);
  const counts = [...new Set(statuses)].map(
    (status) => `${statuses.filter((it) => it === status).length} ${word(RunStatus, status)}`,
  );
  return `The queue is done: ${counts.join(", ")}.`;
}
