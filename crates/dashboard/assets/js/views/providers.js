// Providers, their keys, and how much of each limit is spent.

import { inPageTerms } from "../advice.js";
import { get } from "../api.js";
import { h, redraw } from "../dom.js";
import { amount, capital, fromNow, moment, spaced } from "../format.js";
import { keepFresh } from "../live.js";
import { may } from "../me.js";
import { bar, bucketTone, button, empty, heading, notice, toast } from "../parts/basics.js";
import { addProvider, removeProvider, replaceKey, testKey } from "./provider-dialogs.js";

/** Quota comes back as time passes, which no event announces. */
const REFILL_MS = 5000;

/** @type {Record<string, string>} */
const TRAINING = { yes: "trains on your prompts", no: "does not train on your prompts" };

/** @type {View} */
export async function providers(_, signal) {
  const list = h("div", "stack");
  async function refresh() {
    /** @type {[Api.Provider[], Api.Standing[]]} */
    const [all, book] = await Promise.all([get("/providers"), get("/quota")]);
    redraw(list, [all, book], () => [
      all.length === 0 &&
        empty(
          "providers",
          "No providers yet",
          "Two or three free keys are enough. Cadre keeps inside each one's limits, and waits when they run out.",
          may("providers") && button("Add your first provider", addProvider, "primary"),
        ),
      all.map((provider) =>
        providerCard(
          provider,
          book.filter((it) => it.provider === provider.id),
        ),
      ),
    ]);
  }
  await keepFresh(signal, refresh, { everyMs: REFILL_MS });
  return [
    heading(
      "Providers",
      "One quota book sees every call of every run.",
      may("providers") && button("Add provider", addProvider, "primary"),
    ),
    list,
  ];
}

/** @param {Api.Provider} provider @param {Api.Standing[]} models */
function providerCard(provider, models) {
  const { id, label, key, key_detail } = provider;
  async function test() {
    const { ok, detail } = await testKey(id);
    toast(detail, ok ? "good" : "bad");
  }
  const actions = [
    button("Test", test),
    !provider.local && button("Set key", () => replaceKey(id)),
    button("Remove", () => removeProvider(id)),
  ];
  for (const action of actions) if (action) action.ariaLabel = `${action.textContent} ${id}`;
  const keyNote = provider.local
    ? "needs no key"
    : key !== "missing" &&
      (provider.key_survives_reboot
        ? `key from ${key_detail}, which outlasts a reboot`
        : "key held in memory, only until the daemon stops");
  const facts = [label, !provider.enabled && "disabled", keyNote, TRAINING[provider.trains_on_free_data]];
  const shared = models[0]?.buckets.filter((bucket) => bucket.shared && bucket.window) ?? [];
  return h(
    "section",
    "card provider",
    h(
      "header",
      {},
      h("div", {}, h("h2", {}, id), h("small", {}, facts.filter(Boolean).join(" · "))),
      may("providers") && h("div", "actions", actions),
    ),
    key === "missing" && notice("warn", capital(inPageTerms(key_detail))),
    shared.length > 0 &&
      h(
        "div",
        "model",
        h("div", {}, h("strong", {}, "Whole account"), h("small", {}, "shared by its models")),
        h("div", "limits", shared.map(limit)),
      ),
    models.map(modelRow),
  );
}

/** @param {Api.Standing} standing */
function modelRow({ model, tier, family, buckets, block }) {
  const own = buckets.filter((bucket) => !bucket.shared && bucket.window);
  return h(
    "div",
    "model",
    h("div", {}, h("strong", {}, model), h("small", {}, `${tier} · ${family}`)),
    h("div", "limits", own.length > 0 ? own.map(limit) : h("small", {}, "No limits of its own")),
    block &&
      h(
        "p",
        { class: "notice", "data-tone": "warn" },
        capital(block.cause),
        block.until ? ` until ${moment(block.until)}` : "",
        block.message && `: ${block.message}`,
      ),
  );
}

/** @param {Api.Bucket} bucket */
function limit(bucket) {
  const { unit, window, used, usable, full_at, origin } = bucket;
  const name = `${capital(spaced(unit))} a ${window ?? "time"}`;
  return h(
    "div",
    { class: "limit", "data-tone": bucketTone(bucket), title: `Source of this limit: ${origin}` },
    h("small", {}, name),
    bar(used, usable, name),
    h(
      "small",
      {},
      h("b", {}, amount(used)),
      ` of ${amount(usable)}`,
      full_at !== null && window !== "minute" && ` · back ${fromNow(full_at)}`,
    ),
  );
}
