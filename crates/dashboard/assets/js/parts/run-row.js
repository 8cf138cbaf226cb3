// A run as one row of a list.

import { at } from "../api.js";
import { h } from "../dom.js";
import { counted, fromNow, lastName, reasonOf, shortId, tokens } from "../format.js";
import { outcome } from "./basics.js";
import { diffSize } from "./diff.js";

/** @param {Api.Run} run */
export function runRow(run) {
  return h(
    "a",
    { class: "run-row", href: at`#/runs/${run.id}` },
    outcome(run),
    summary(run),
    h(
      "div",
      "figures",
      h("span", "outcome", fate(run), sizeOf(run)),
      h("small", {}, h("span", "spent", `${counted(tokens(run), "token")} · `), fromNow(run.created)),
    ),
  );
}

/** Its goal, where it works, and any reason that it is not done. @param {Api.Run} run */
export function summary(run) {
  const facts = [
    run.project_path && lastName(run.project_path),
    run.org,
    run.demo && "demo",
    run.queue?.after && `builds on ${shortId(run.queue.after)}`,
  ];
  const reason = !run.discarded && !run.applied_to && reasonOf(run);
  return h(
    "div",
    "what",
    h("strong", "clip", run.goal),
    h("small", "clip", h("code", {}, shortId(run.id)), " · ", facts.filter(Boolean).join(" · ")),
    reason && h("small", { class: "clip why", title: reason }, reason),
  );
}

/** @param {Api.Run} run */
export function sizeOf({ size }) {
  return size && (size.files > 0 ? diffSize(size) : h("small", {}, "no changes"));
}

/** What has become of an ended run's work. @param {Api.Run} run */
export function fate({ applied_to, discarded, awaits_review }) {
  if (applied_to) return h("span", { class: "tag", "data-tone": "good" }, `applied to ${applied_to}`);
  if (discarded) return h("span", "tag", "discarded");
  return awaits_review && h("span", { class: "tag", "data-tone": "busy" }, "to review");
}
