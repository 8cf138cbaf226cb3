import { commands, Uri, window, workspace, type Disposable, type Tab } from "vscode";
import type { Project, Run } from "../api";
import type { Cadre } from "../cadre";
import { changes, readBlob } from "../git/branch";
import { actions } from "../words/actions";
import { hasEnded } from "../words/run";
import { inform } from "./messages";

const BLOB = "cadre-blob";
const PATCH = "cadre-patch";
const CHANGES_TAB = /^Changes of (\d{8}-\d{6}-[0-9a-f]{6})/;

/** Serves what diff tabs show, and tells their toolbar what can be done with the run. */
export function serveChanges(cadre: Cadre): Disposable[] {
  const mark = () => {
    const run = cadre.board.run(runInFront() ?? "");
    void commands.executeCommand("setContext", "cadre.actions", run && actions(run).join(" "));
  };
  cadre.onChange(mark);
  return [
    workspace.registerTextDocumentContentProvider(BLOB, { provideTextDocumentContent: blobText }),
    workspace.registerTextDocumentContentProvider(PATCH, {
      provideTextDocumentContent: async ({ authority: runId }) => {
        const { patch } = await (await cadre.link.require()).runs.getDiff({ runId });
        return new TextDecoder().decode(patch);
      },
    }),
    window.tabGroups.onDidChangeTabs(mark),
    window.tabGroups.onDidChangeTabGroups(mark),
  ];
}

/** The run whose changes the active tab shows. */
export function runInFront(): string | undefined {
  return runShownIn(window.tabGroups.activeTabGroup.activeTab);
}

export async function closeChanges(runId: string): Promise<void> {
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  await window.tabGroups.close(tabs.filter((tab) => runShownIn(tab) === runId));
}

/** Whole files come from git. With no branch, or no permission to run git, the daemon's patch serves. */
export async function showChanges({ link }: Cadre, run: Run): Promise<void> {
  const title = `Changes of ${run.id}`;
  await closeChanges(run.id);
  if (run.project && workspace.isTrusted) {
    // An ended run's worktree is detached. This puts the owner's commits there on the branch, as
    // applying would.
    if (hasEnded(run)) await (await link.require()).runs.getDiff({ runId: run.id });
    await showBranch(title, run.project);
  } else {
    const fresh = { authority: run.id, path: `/${title}.diff`, query: String(Date.now()) };
    await window.showTextDocument(Uri.from({ scheme: PATCH, ...fresh }));
  }
}

async function showBranch(title: string, project: Project): Promise<void> {
  const side = (path: string, blob: string | undefined) =>
    blob && Uri.from({ scheme: BLOB, authority: blob, path: `/${path}`, query: project.root });
  const files = (await changes(project)).map(({ path, before, after }) => [
    Uri.joinPath(Uri.file(project.root), path),
    side(path, before),
    side(path, after),
  ]);
  if (files.length === 0) void inform("This run has committed no changes.");
  else await commands.executeCommand("vscode.changes", title, files);
}

async function blobText({ authority: blob, query: root }: Uri): Promise<string> {
  if (!workspace.isTrusted) throw new Error("Trust this workspace to read the branch with git.");
  const bytes = await readBlob(root, blob);
  return bytes.includes(0) ? `Binary file ${blob}, ${bytes.length} bytes` : bytes.toString();
}

function runShownIn(tab: Tab | undefined): string | undefined {
  return CHANGES_TAB.exec(tab?.label ?? "")?.[1];
}
