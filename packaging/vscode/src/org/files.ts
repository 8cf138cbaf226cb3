import { basename, dirname, join, relative } from "node:path";

/** Other tools keep YAML in folders named `orgs` too, so outside the home it must have agents. */
export function isOrgFile(home: string, path: string, text: string): boolean {
  if (!/\.ya?ml$/i.test(path)) return false;
  const folder = dirname(path);
  return (
    /\.cadre\.ya?ml$/i.test(path) ||
    relative(join(home, "orgs"), folder) === "" ||
    (basename(folder) === "orgs" && /^agents:/m.test(text))
  );
}
