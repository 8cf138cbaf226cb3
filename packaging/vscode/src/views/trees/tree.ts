// What the three trees share.
import { Disposable, EventEmitter, ThemeColor, ThemeIcon, TreeItem, window } from "vscode";
import { TreeItemCollapsibleState, type TreeView } from "vscode";
import { RunStatus, type Run } from "../../api";
import type { Cadre } from "../../cadre";
import { actions } from "../../words/actions";
import { cost, dotted, exact } from "../../words/format";
import { oneLine, printable } from "../../words/plain";
import { standing, tone, type Tone } from "../../words/run";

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

/** A line of a tree. A click shows the timeline of the run that it belongs to. */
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

  nest(children: RunNode[], state: "Expanded" | "Collapsed" = "Expanded"): this {
    this.children = children;
    if (children.length > 0) this.collapsibleState = TreeItemCollapsibleState[state];
    return this;
  }
}

interface Tree {
  roots: () => TreeItem[];
  decorate: (view: TreeView<TreeItem>) => void;
}

/** Draws a tree at each change. With no daemon it is empty. */
export function showTree(cadre: Cadre, id: string, { roots, decorate }: Tree): Disposable {
  const changed = new EventEmitter<void>();
  const view = window.createTreeView<TreeItem>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (node) => node,
      getChildren(node) {
        if (node) return node instanceof RunNode ? node.children : [];
        return cadre.link.client ? roots() : [];
      },
    },
  });
  cadre.onChange(() => {
    [view.badge, view.description] = [undefined, ""];
    if (cadre.link.client) decorate(view);
    changed.fire();
  });
  return Disposable.from(view, changed);
}

export function runNode(run: Run, label: string, description: string): RunNode {
  const facts = [
    run.goal,
    standing(run, new Date()),
    run.wait?.detail ?? run.error,
    dotted(run.id, cost(run.totals)),
    run.project?.root,
  ];
  const node = new RunNode(run.id, "", label);
  node.contextValue = actions(run).join(" ");
  return node.describe(
    iconOf(run),
    tone(run.status),
    description,
    facts.filter(Boolean).join("\n"),
  );
}

function iconOf({ appliedTo, discarded, status }: Run): string {
  if (appliedTo) return "git-merge";
  return discarded ? "trash" : (ICONS[status] ?? "watch");
}

/** A line under a run's own, for what a narrow tree would cut off after the goal. */
export function noteNode({ id }: Run, note: string): RunNode {
  return Object.assign(new RunNode(id, "note", ""), {
    description: oneLine(note),
    tooltip: printable(note),
  });
}

/** Stands for the rows that a long list leaves out, if there are any. */
export function moreNodes(count: number, command: string): TreeItem[] {
  if (count <= 0) return [];
  const node = new TreeItem(`and ${exact(count)} more`);
  node.iconPath = new ThemeIcon("ellipsis");
  node.command = { command, title: "Show the Rest" };
  return [node];
}
