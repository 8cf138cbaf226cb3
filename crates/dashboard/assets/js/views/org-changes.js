// Saving and deleting orgs. Whatever would be lost or would change hands is asked about first.

import { Refusal, at, get, send } from "../api.js";
import { h } from "../dom.js";
import { may, me } from "../me.js";
import { toast } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";

/** @param {Api.Org} org */
export function whose({ source, author }) {
  if (source.startsWith("template")) return "built in";
  if (author ? author === me().id : may("admin")) return "yours";
  return `${author ?? "the owner"}'s`;
}

/** @param {Api.Org} org */
export const mayChange = ({ author }) => may("admin") || (may("run") && author === me().id);

/**
 * @param {{ name: string, version: string }} opened the org that `yaml` began as
 * @param {string} name @param {string} yaml @param {(saved: Api.Org) => void} done
 */
export async function saveOrg(opened, name, yaml, done) {
  /** @type {Api.Org | null} */
  const there = await get(at`/orgs/${name}`).catch((error) =>
    error instanceof Refusal && error.status === 404 ? null : Promise.reject(error),
  );
  const edit = { yaml, replaces: there?.version ?? "", rename: name !== opened.name };
  const save = async () => done(await send("PUT", at`/orgs/${name}`, edit));
  // Someone who may not change it is refused, and told why.
  const warnings = there && mayChange(there) ? consequences(opened, there) : [];
  if (warnings.length === 0) return save();
  const isNewer = name === opened.name && there?.version !== opened.version;
  const fields = [
    warnings.map((warning) => h("p", {}, warning)),
    isNewer && h("details", {}, h("summary", {}, "Show the saved text"), h("pre", "words", there?.yaml)),
  ];
  dialog(`Replace ${name}?`, fields, "Replace it", save);
}

/** @param {{ name: string, version: string }} opened @param {Api.Org} there */
function consequences(opened, { name, source, version, author }) {
  if (source.startsWith("template")) {
    return [
      `${name} is built in. Your copy takes its place for every run and every user, until you delete it.`,
    ];
  }
  const warnings = [
    name !== opened.name && `There is an org called ${name} already, and its text would be lost.`,
    name === opened.name &&
      version !== opened.version &&
      "It has been changed elsewhere since you opened it, and that edit would be lost.",
    author &&
      may("admin") &&
      `${author} wrote it, so its checks run in a closed sandbox. Saving makes it yours: its commands then run as you allow, and ${author} can no longer change it.`,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

/** @param {Api.Org} org @param {() => void} done */
export function deleteOrg({ name, version, shadows_built_in }, done) {
  const after = shadows_built_in
    ? "The built-in org of that name comes back."
    : "Runs that have begun keep their own copy.";
  async function confirm() {
    await send("DELETE", at`/orgs/${name}?version=${version}`);
    toast(`Deleted ${name}.`);
    done();
  }
  dialog(`Delete ${name}?`, h("p", "muted", `Its file is deleted for good. ${after}`), "Delete it", confirm, {
    look: "danger",
  });
}
