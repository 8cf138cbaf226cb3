import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { RunSchema, RunStatus } from "../../src/api";
import { merge, type Entry } from "../../src/daemon/board";

function entry(second: number, status: RunStatus): Entry {
  const createdAt = { seconds: BigInt(second) };
  return { run: create(RunSchema, { id: String(second), status, createdAt }), agents: [] };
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
