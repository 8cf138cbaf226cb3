import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Project } from "../api";

const LARGEST_OUTPUT = 64 << 20;
const SUBMODULE = "160000";

/** A file that a branch changes, with the blob on each side that has it. */
export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export async function changes({ root, base, branch }: Project): Promise<Change[]> {
  const tip = `refs/heads/${branch}`;
  if ((await git(root, ["for-each-ref", tip])).length === 0) {
    throw new Error(`There is no branch ${branch}: it was deleted, or the run has yet to begin.`);
  }
  const compare = ["diff-tree", "-r", "-z", "--raw", "--find-renames", "--end-of-options"];
  return parseChanges((await git(root, [...compare, base, tip, "--"])).toString());
}

/** The branch that the owner has checked out, which is the one that a run is applied to. */
export async function currentBranch(root: string): Promise<string> {
  const name = (await git(root, ["branch", "--show-current"])).toString().trim();
  if (!name) throw new Error(`${root} is on no branch. Switch to one, then try again.`);
  return name;
}

export function readBlob(root: string, id: string): Promise<Buffer> {
  return git(root, ["cat-file", "blob", "--end-of-options", id]);
}

/** Reads `--raw -z`: modes, blobs and a status, then one path, or two for a rename. */
function parseChanges(listing: string): Change[] {
  const record = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0[^\0]+|[A-Z])\0([^\0]+)\0/gy;
  const blob = (mode?: string, id?: string) =>
    mode === SUBMODULE || Number(mode) === 0 ? undefined : id;
  return Array.from(listing.matchAll(record), ([, oldMode, newMode, oldId, newId, path = ""]) => ({
    path,
    before: blob(oldMode, oldId),
    after: blob(newMode, newId),
  })).filter(({ before, after }) => before ?? after);
}

async function git(root: string, args: string[]): Promise<Buffer> {
  // Windows looks for a program in the working folder first, so that is never the project.
  const options = { cwd: dirname(process.execPath), maxBuffer: LARGEST_OUTPUT };
  const call = promisify(execFile)("git", ["-C", root, ...args], {
    ...options,
    encoding: "buffer",
  });
  return (await call).stdout;
}
