import type { Run } from "../api";
import { diffSize } from "./format";
import { oneLine } from "./plain";

const MOST_NAMED = 10;

/** What a discard costs: the work, the `owners` things, and the `dependents` in the queue. */
export function atStake(
  { goal, size, appliedTo }: Run,
  owners: string[],
  dependents: Run[],
): string {
  const work = appliedTo
    ? `Its work stays in ${appliedTo}.`
    : `Work that you have not applied is lost${size ? `: ${diffSize(size)}` : ""}.`;
  const stranded = appliedTo ? [] : dependents.map((job) => job.goal);
  return [
    oneLine(goal),
    work,
    ...listed("These things of your own have no other copy, and are deleted too:", owners),
    ...listed("These jobs build on it, and can then never begin:", stranded),
  ].join("\n\n");
}

function listed(heading: string, things: string[]): string[] {
  if (things.length === 0) return [];
  const lines = things.slice(0, MOST_NAMED).map((thing) => oneLine(thing));
  if (things.length > MOST_NAMED) lines.push(`and ${things.length - MOST_NAMED} more`);
  return [[heading, ...lines].join("\n")];
}
