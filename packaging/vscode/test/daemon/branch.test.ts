import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { ProjectSchema } from "../../src/api";
import { changes, currentBranch, readBlob } from "../../src/git/branch";
import { User } from "../support/user";

test("a branch's additions, edits, renames and deletions are read, whatever the names", async (t) => {
  const user = new User();
  t.after(() => user.leave());
  const base = user.commit({ gone: "gone", old: "moved" });
  user.git("checkout", "-b", "work");
  user.git("rm", "gone", "old");
  user.commit({ ':a\n"é"': "added", "greeting.txt": "edited", renamed: "moved" });

  const project = create(ProjectSchema, { root: user.project, base, branch: "work" });
  const text = async (blob?: string) => blob && (await readBlob(user.project, blob)).toString();
  const found = (await changes(project)).map(async ({ path, before, after }) => [
    path,
    await text(before),
    await text(after),
  ]);
  assert.deepEqual(await Promise.all(found), [
    [':a\n"é"', undefined, "added"],
    ["gone", "gone", undefined],
    ["greeting.txt", "hello\n", "edited"],
    ["renamed", "moved", "moved"],
  ]);
  await assert.rejects(changes({ ...project, branch: "other" }), /no branch other/);
});

test("the checkout's branch is named, and a checkout on none is refused", async (t) => {
  const user = new User();
  t.after(() => user.leave());
  assert.equal(await currentBranch(user.project), "main");
  user.git("switch", "--detach");
  await assert.rejects(currentBranch(user.project), /on no branch/);
});
