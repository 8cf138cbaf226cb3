// Tokens by agent and model.

import { h, redraw } from "../../dom.js";
import { amount, tokens } from "../../format.js";
import { avatar, bar, card, empty, hue, table } from "../../parts/basics.js";
import { agentsOf } from "./lanes.js";

/** @type {RunTab} */
export function spending() {
  const element = h("div");
  return {
    element,
    update(run, events) {
      const agents = agentsOf(events);
      const rows = () =>
        run.usage
          .toSorted((a, b) => tokens(b) - tokens(a))
          .map((line) => {
            const place = agents.indexOf(line.agent);
            return [
              h("span", "who", avatar(line.agent, place), h("strong", {}, line.agent)),
              `${line.provider}/${line.model}`,
              h(
                "div",
                { class: "portion", "--hue": hue(place) },
                bar(tokens(line), tokens(run), `Share of ${line.agent}`),
              ),
              amount(line.calls),
              amount(line.prompt_tokens),
              amount(line.completion_tokens),
            ];
          });
      redraw(element, run.usage, () =>
        run.usage.length > 0
          ? card(null, table(["Agent", "Model", "Share of tokens", "Calls", "Sent", "Received"], rows()))
          : empty(
              "usage",
              "Nothing spent yet",
              "Each agent's calls and tokens appear here with its first reply.",
            ),
      );
    },
  };
}
