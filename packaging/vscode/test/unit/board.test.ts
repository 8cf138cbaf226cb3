import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { QueueEntrySchema, RunSchema, RunStatus, type Run } from "../../src/api";
import { merge, type Entry } from "../../src/daemon/board";

function entry(second: number, status: RunStatus, fields: Partial<Run> = {}): Entry {
  const at = { seconds: BigInt(second) };
  const run = create(RunSchema, { id: String(second), status, createdAt: at, updatedAt: at });
  return { run: { ...run, ...fields }, agents: [] };
}

const ids = (entries: Entry[]) => entries.map(({ run }) => Number(run.id));

test("news replaces what was known, and open runs come first", () => {
  const known = [1, 2, 3].map((second) => entry(second, RunStatus.RUNNING));
  assert.deepEqual(ids(merge(known, [entry(3, RunStatus.FAILED)])), [2, 1, 3]);
});

test("old ended runs drop out, and an old parked run never does", () => {
  const ended = Array.from({ length: 60 }, (_, index) => entry(index + 1, RunStatus.SUCCEEDED));
  const kept = ids(merge([entry(0, RunStatus.PARKED)], ended));
  assert.deepEqual([kept.length, kept[0], kept[1], kept.at(-1)], [51, 0, 60, 11]);
});

test("a job that ends long after it was added stays, however many others are removed", () => {
  const old = entry(0, RunStatus.SUCCEEDED, { updatedAt: timestampFromMs(100_000) });
  const others = (from: number, status: RunStatus, fields = {}) =>
    Array.from({ length: 60 }, (_, index) => entry(from + index, status, fields));
  const removed = others(200, RunStatus.CANCELLED, { queue: create(QueueEntrySchema) });
  assert.equal(ids(merge(others(1, RunStatus.SUCCEEDED), [old, ...removed]))[0], 0);
});
