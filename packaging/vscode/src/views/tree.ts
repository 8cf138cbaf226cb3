import { EventEmitter, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from "vscode";
import { commands, window, Disposable } from "vscode";
import { RunStatus, type Approval } from "../api";
import type { Cadre } from "../cadre";
import type { Entry } from "../daemon/board";
import { members, type Member } from "../words/agent";
import { heading } from "../words/approval";
import { cost, dotted, plural } from "../words/format";
import { oneLine, printable } from "../words/plain";
import { actions, hasEnded, standing, tone, type Tone } from "../words/run";

const COLORS: Partial<Record<Tone, string>> = {
  active: "charts.blue",
  good: "charts.green",
  caution: "editorWarning.foreground",
  bad: "charts.red",
};

const ICONS: Partial<Record<RunStatus, string>> = {
  [RunStatus.RUNNING]: "loading~spin",
  [RunStatus.WAITING]: "bell-dot",
  [RunStatus.PARKED]: "debug-pause",
  [RunStatus.SUCCEEDED]: "pass",
  [RunStatus.UNAPPROVED]: "warning",
  [RunStatus.STOPPED]: "warning",
  [RunStatus.REJECTED]: "error",
  [RunStatus.FAILED]: "error",
  [RunStatus.CANCELLED]: "circle-slash",
};

/** A line of the tree. A click shows the timeline of the run that it belongs to. */
export class RunNode extends TreeItem {
  children: RunNode[] = [];

  constructor(
    readonly runId: string,
    key: string,
    label: string,
  ) {
    super(oneLine(label));
    this.id = `${runId}/${key}`;
    this.command = { command: "cadre.timeline", title: "Show Timeline", arguments: [runId] };
  }

  describe(icon: string, tone: Tone, description: string, tooltip: string): this {
    const color = COLORS[tone];
    this.iconPath = new ThemeIcon(icon, color ? new ThemeColor(color) : undefined);
    this.description = oneLine(description);
    this.tooltip = printable(tooltip);
    return this;
  }
}

export function showTree(cadre: Cadre): Disposable {
  const { board, link } = cadre;
  const changed = new EventEmitter<void>();
  const roots = () => (link.client ? board.entries.map((it) => runNode(it, board.approvals)) : []);
  const view = window.createTreeView<RunNode>("cadre.runs", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (node) => node,
      getChildren: (node) => node?.children ?? roots(),
    },
  });
  cadre.onChange(() => {
    const value = link.client ? board.approvals.length : 0;
    view.badge = { value, tooltip: `${plural(value, "request")} for you` };
    void commands.executeCommand("setContext", "cadre.connected", link.client !== undefined);
    changed.fire();
  });
  return Disposable.from(view, changed);
}

function runNode(entry: Entry, approvals: Approval[]): RunNode {
  const [{ run }, now] = [entry, new Date()];
  const facts = [run.goal, dotted(run.id, cost(run.totals)), run.project?.root, run.error];
  const node = new RunNode(run.id, "", run.goal).describe(
    ICONS[run.status] ?? "watch",
    tone(run.status),
    dotted(standing(run, now), run.org),
    facts.filter(Boolean).join("\n"),
  );
  node.contextValue = actions(run).join(" ");
  node.children = [
    ...approvals.filter(({ runId }) => runId === run.id).map(approvalNode),
    ...members(entry, now).map((member) => memberNode(run.id, member)),
  ];
  if (node.children.length > 0) {
    node.collapsibleState = TreeItemCollapsibleState[hasEnded(run) ? "Collapsed" : "Expanded"];
  }
  return node;
}

function approvalNode(approval: Approval): RunNode {
  const node = new RunNode(approval.runId, `approval/${approval.id}`, heading(approval));
  return node.describe("question", "caution", approval.prompt, approval.prompt);
}

function memberNode(runId: string, { id, tone, summary, details }: Member): RunNode {
  return new RunNode(runId, `agent/${id}`, id).describe("person", tone, summary, details);
}
