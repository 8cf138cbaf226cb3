// A manager's plans as graphs, and the workflow that the run follows.

import { at, getText, send } from "../../api.js";
import { fill, h, redraw, svg } from "../../dom.js";
import { avatar, badge, card, empty } from "../../parts/basics.js";
import { agentsOf } from "./lanes.js";

const NODE = { width: 244, height: 104, across: 60, down: 16 };

/** @typedef {Api.Task & { state: string }} Task */

/** @type {RunTab} */
export function tasks(runId) {
  const [graphs, workflow] = [h("div", "stack"), h("pre", "tree")];
  return {
    element: h("div", "stack", graphs, card("Workflow", workflow)),
    async update(run, events) {
      const [plans, agents] = [plansOf(events, run.live), agentsOf(events)];
      redraw(graphs, [plans, agents], () =>
        plans.length > 0
          ? plans.map((plan) =>
              card("Plan", h("div", { class: "scroller", tabindex: 0 }, graph(plan, agents))),
            )
          : empty(
              "orgs",
              "No plan",
              "When a manager splits the goal into tasks, they are drawn here with what each waits for.",
            ),
      );
      if (workflow.textContent) return;
      /** @type {Api.Org} */
      const org = await send("POST", "/orgs/validate", { yaml: await getText(at`/runs/${runId}/org`) });
      fill(workflow, org.tree);
    },
  };
}

/** @param {Api.Event[]} events @param {boolean} isLive @returns {Task[][]} */
function plansOf(events, isLive) {
  return events.flatMap((event) => {
    if (event.kind !== "plan.created") return [];
    // A task's step is its id under the manager's; steps that start with `@` are the manager's own.
    const manager = (event.step ?? "").replace(/@[^/]*$/, "");
    return [
      event.data.tasks.map((task) => {
        const own = events.filter(({ step }) => `${step}/`.startsWith(`${manager}${task.id}/`));
        const end = own.findLast((it) => it.kind === "task.finished");
        const unfinished = own.length > 0 ? "working" : "pending";
        return { ...task, state: end?.data.state ?? (isLive ? unfinished : "unfinished") };
      }),
    ];
  });
}

/** Each task is one column to the right of the last that it waits for. @param {Task[]} plan */
function layOut(plan) {
  const columns = new Map(plan.map(({ id }) => [id, 0]));
  for (let pass = 0; pass < plan.length; pass++) {
    for (const { id, depends_on } of plan)
      columns.set(id, Math.max(0, ...depends_on.map((other) => (columns.get(other) ?? 0) + 1)));
  }
  /** @param {Task} task */
  const beside = (task) => plan.filter(({ id }) => columns.get(id) === columns.get(task.id));
  const tallest = Math.max(...plan.map((task) => beside(task).length));
  return plan.map((task) => ({
    task,
    x: (columns.get(task.id) ?? 0) * (NODE.width + NODE.across),
    y: (beside(task).indexOf(task) + (tallest - beside(task).length) / 2) * (NODE.height + NODE.down),
  }));
}

/** @param {Task[]} plan @param {string[]} agents */
function graph(plan, agents) {
  const nodes = layOut(plan);
  const everyone = [...new Set([...agents, ...plan.map(({ assignee }) => assignee)])];
  const width = Math.max(...nodes.map(({ x }) => x)) + NODE.width;
  const height = Math.max(...nodes.map(({ y }) => y)) + NODE.height;
  const edges = nodes.flatMap((to) =>
    nodes
      .filter(({ task }) => to.task.depends_on.includes(task.id))
      .map((from) => {
        const [x1, y1, x2, y2] = [
          from.x + NODE.width,
          from.y + NODE.height / 2,
          to.x - 2,
          to.y + NODE.height / 2,
        ];
        return svg("path", {
          d: `M${x1} ${y1}C${x1 + 36} ${y1} ${x2 - 44} ${y2} ${x2 - 8} ${y2}H${x2}m-6-5 6 5-6 5`,
        });
      }),
  );
  return h(
    "div",
    { class: "graph", "--width": `${NODE.width}px`, "--height": `${NODE.height}px` },
    svg("svg", { width, height, "aria-hidden": "true" }, edges),
    nodes.map(({ task, x, y }) =>
      h(
        "article",
        { class: "task", title: task.details, "--x": `${x}px`, "--y": `${y}px` },
        h("strong", {}, task.title),
        task.depends_on.length > 0 && h("span", "unseen", `After ${task.depends_on.join(", ")}`),
        h(
          "div",
          "who",
          avatar(task.assignee, everyone.indexOf(task.assignee)),
          h("small", "clip", task.assignee),
          badge(task.state),
        ),
      ),
    ),
  );
}
