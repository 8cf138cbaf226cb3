// One run: its overview, and a tab for each way to look at its work.

import { at, get } from "../../api.js";
import { h } from "../../dom.js";
import { capital } from "../../format.js";
import { keepFresh } from "../../live.js";
import { checks } from "./checks.js";
import { diff } from "./diff.js";
import { files } from "./files.js";
import { overview } from "./overview.js";
import { report } from "./report.js";
import { spending } from "./spending.js";
import { tasks } from "./tasks.js";
import { timeline } from "./timeline.js";

const TABS = new Map(Object.entries({ timeline, tasks, diff, files, checks, report, tokens: spending }));

/** @type {View} */
export async function run([fragment = "", tabName = "timeline"], signal) {
  const id = await find(fragment);
  const [top, tab] = [overview(id), (TABS.get(tabName) ?? timeline)(id)];
  async function refresh() {
    const { run, events } = await top.refresh();
    await tab.update(run, events);
  }
  await keepFresh(signal, refresh, { about: (run) => run.id === id });

  const links = [...TABS.keys()].map((name) =>
    h("a", { href: at`#/runs/${id}/${name}`, "aria-current": name === tabName && "page" }, capital(name)),
  );
  return [top.element, h("nav", { class: "tabs", "aria-label": "Views of the run" }, links), tab.element];
}

/** A run's whole id. An approval may name a chat as its run: then the page goes there instead. @param {string} fragment */
async function find(fragment) {
  try {
    return /** @type {Api.Run} */ (await get(at`/runs/${fragment}?brief=true`)).id;
  } catch (error) {
    /** @type {Api.Chat} */
    const chat = await get(at`/chats/${fragment}`).catch(() => Promise.reject(error));
    if (chat.id === fragment) location.replace(at`#/chat/${chat.id}`);
    throw error;
  }
}
