// Who did what when, as bars along one time axis.

import { h } from "../../dom.js";
import { duration } from "../../format.js";
import { avatar, hue } from "../../parts/basics.js";

/** The time between two events is drawn within these bounds, or a parked night would hide the work. */
const [SHORTEST_GAP, LONGEST_GAP] = [0.02, 20];
const MOST_SPANS = 400;

/** @typedef {{ agent: string, kind: string, label: string, from: number, to?: number }} Span */

/** In order of appearance, which gives each its colour. @param {Api.Event[]} events */
export function agentsOf(events) {
  return [...new Set(events.flatMap(({ agent }) => agent ?? []))];
}

/** @param {Api.Event} event @returns {[kind: string, label: string] | undefined} */
function activityBegun(event) {
  if (event.kind === "agent.calling") return ["call", `Calling ${event.data.model}`];
  if (event.kind === "check.started") return ["check", `Checking ${event.data.name}`];
  if (event.kind === "agent.waiting") return ["wait", event.data.detail];
  if (event.kind === "approval.requested") return ["wait", "Waiting for you"];
  return undefined;
}

/** An activity lasts until the next event of its step. @param {Api.Event[]} events */
function spansOf(events) {
  /** @type {Span[]} */
  const spans = [];
  /** @type {Map<string, Span>} */
  const open = new Map();
  let [position, before] = [0, events[0]?.ts ?? 0];
  for (const event of events) {
    position += Math.min(LONGEST_GAP, Math.max(SHORTEST_GAP, event.ts - before));
    before = event.ts;
    const place = `${event.agent}@${event.step}`;
    const stopsAll =
      event.kind === "run.finished" ||
      (event.kind === "run.status" && ["parked", "interrupted"].includes(event.data.status));
    for (const [key, span] of open) {
      if (key !== place && !stopsAll) continue;
      span.to = position;
      if (event.kind === "check.finished") span.kind = event.data.passed ? "passed" : "failed";
      if (event.kind === "check.finished" || event.kind === "agent.call")
        span.label += ` · ${duration(event.data.seconds)}`;
      open.delete(key);
    }
    const [kind, label = ""] = activityBegun(event) ?? [];
    if (!kind) continue;
    const span = { agent: event.agent ?? "", kind, label, from: position };
    spans.push(span);
    open.set(place, span);
  }
  return { spans: spans.slice(-MOST_SPANS), end: position };
}

/** @param {Api.Event[]} events @param {boolean} isLive @param {string | null} chosen @param {(agent: string) => void} choose */
export function lanes(events, isLive, chosen, choose) {
  const { spans, end } = spansOf(events);
  const start = spans[0]?.from ?? 0;
  const length = Math.max(end - start, SHORTEST_GAP) * (isLive ? 1.12 : 1);
  /** @param {Span} span */
  const draw = ({ kind, label, from, to }) =>
    h("i", {
      class: `${kind} ${to === undefined ? "ongoing" : ""}`,
      title: label,
      "--from": (from - start) / length,
      "--share": ((to ?? start + length) - from) / length,
    });

  const agents = agentsOf(events);
  const rows = spans.some(({ agent }) => !agent) ? [...agents, ""] : agents;
  if (rows.length === 0) return h("p", "muted", "No agent has started yet.");
  return [
    rows.map((agent, place) => {
      const name = agent || "workflow";
      return h(
        "button",
        {
          class: agent ? "lane" : "lane impersonal",
          "aria-label": `Only ${name}`,
          "aria-pressed": String(agent === chosen),
          "--hue": hue(place),
          click: () => choose(agent),
        },
        h("span", "who", avatar(name, place), h("strong", "clip", name)),
        h("span", "track", spans.filter((span) => span.agent === agent).map(draw)),
      );
    }),
    h(
      "p",
      "legend",
      [
        ["call", "model call"],
        ["passed", "check passed"],
        ["failed", "check failed"],
        ["wait", "waiting"],
      ].map(([kind, label]) => h("small", {}, h("i", kind), label)),
    ),
  ];
}
