// What was spent, by day and model.

import { at, get } from "../api.js";
import { h, redraw } from "../dom.js";
import { amount, counted, sum } from "../format.js";
import { announce, keepFresh } from "../live.js";
import { card, empty, heading, hue, stats, table } from "../parts/basics.js";

const DAY_MS = 86_400_000;

/** @param {Api.DayUsage} row */
const modelOf = (row) => `${row.provider}/${row.model}`;

/** @type {View} */
export async function usage(_, signal) {
  const period = h(
    "select",
    { "aria-label": "Period", change: () => announce() },
    [7, 14, 30].map((days) => h("option", { value: days }, `Last ${days} days`)),
  );
  const body = h("div", "stack");
  await keepFresh(signal, async () => {
    const length = Number(period.value);
    /** @type {Api.DayUsage[]} */
    const rows = await get(at`/usage?days=${length}`);
    const days = Array.from({ length }, (_, index) =>
      new Date(Date.now() - (length - 1 - index) * DAY_MS).toISOString().slice(0, 10),
    );
    redraw(body, [rows, days], () =>
      rows.length > 0
        ? overview(rows, days)
        : empty(
            "usage",
            "Nothing spent in these days",
            "Calls to your providers are charted here. Demo runs cost nothing, and are left out.",
          ),
    );
  });
  return [heading("Usage", "Calls and tokens of all runs, by UTC day.", period), body];
}

/** @param {Api.DayUsage[]} rows @param {string[]} days */
function overview(rows, days) {
  const models = [...new Set(rows.map(modelOf))].sort();
  /** @param {Api.DayUsage[]} some @param {"tokens" | "requests" | "refused"} unit */
  const total = (some, unit) => amount(sum(some.map((row) => row[unit])));
  const cutShort = sum(rows.map((row) => row.cut_short));
  const byModel = models.map((model, place) => {
    const own = rows.filter((row) => modelOf(row) === model);
    const shares = own.flatMap(({ share }) => share ?? []);
    const peak = shares.length > 0 ? `${Math.round(100 * Math.max(...shares))}%` : "no daily limit";
    return [
      [h("i", { class: "swatch", "--hue": hue(place) }), model],
      total(own, "requests"),
      total(own, "tokens"),
      total(own, "refused"),
      peak,
    ];
  });
  return [
    stats([
      ["Tokens", total(rows, "tokens")],
      ["Calls", total(rows, "requests")],
      [
        "Tokens today",
        total(
          rows.filter(({ day }) => day === days.at(-1)),
          "tokens",
        ),
      ],
      ["Refused calls", total(rows, "refused")],
    ]),
    h(
      "div",
      "pair",
      card("Tokens a day", chart(rows, days, models, "tokens")),
      card("Calls a day", chart(rows, days, models, "requests")),
    ),
    card(
      "By model",
      table(["Model", "Calls", "Tokens", "Refused calls", "Fullest day"], byModel),
      h("small", {}, "A refused call is not billed, but counts against a limit on requests."),
      cutShort > 0 &&
        h("small", {}, `The tokens of ${counted(cutShort, "call")} that ended early are estimates.`),
    ),
  ];
}

/** @param {Api.DayUsage[]} rows @param {string[]} days @param {string[]} models @param {"tokens" | "requests"} unit */
function chart(rows, days, models, unit) {
  const stacks = days.map((day) => {
    const parts = rows.filter((row) => row.day === day);
    return { day, parts, total: sum(parts.map((row) => row[unit])) };
  });
  const highest = Math.max(1, ...stacks.map(({ total }) => total));
  const labelEvery = Math.ceil(days.length / 7);
  return h(
    "div",
    "chart",
    stacks.map(({ day, parts, total }, index) => {
      const description = `${day}: ${amount(total)} ${unit}`;
      const date = new Date(day).toLocaleDateString([], { day: "numeric", month: "short", timeZone: "UTC" });
      return h(
        "div",
        { class: "column", role: "img", "aria-label": description, title: description },
        total > 0 && (labelEvery === 1 || total === highest) && h("b", {}, amount(total)),
        parts.map((row) =>
          h("i", { "--share": row[unit] / highest, "--hue": hue(models.indexOf(modelOf(row))) }),
        ),
        (days.length - 1 - index) % labelEvery === 0 && h("small", {}, date),
      );
    }),
  );
}
