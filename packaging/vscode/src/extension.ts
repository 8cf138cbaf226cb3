import { commands, window, workspace, type ExtensionContext } from "vscode";
import { Cadre } from "./cadre";
import { registerCommands } from "./commands/register";
import { completeOrgFiles } from "./org/completion";
import { markProblems } from "./org/problems";
import { serveChanges } from "./views/changes";
import { notify } from "./views/notifications";
import { showStatusBar } from "./views/status-bar";
import { Timelines } from "./views/timeline";
import { showQueueTree } from "./views/trees/queue";
import { showReviewTree } from "./views/trees/review";
import { showRunsTree } from "./views/trees/runs";

export function activate(context: ExtensionContext): void {
  const cadre = new Cadre();
  const log = window.createOutputChannel("Cadre", { log: true });
  cadre.board.on("fault", (cause) => log.error(cause));
  cadre.link.on("change", () => {
    void commands.executeCommand("setContext", "cadre.connected", cadre.link.client !== undefined);
    log.info(cadre.link.client ? "Connected." : (cadre.link.trouble ?? "cadred is not running."));
  });
  notify(cadre);
  context.subscriptions.push(
    cadre,
    log,
    showReviewTree(cadre),
    showQueueTree(cadre),
    showRunsTree(cadre),
    showStatusBar(cadre),
    ...serveChanges(cadre),
    ...registerCommands(cadre, new Timelines(cadre, context.extensionUri)),
    markProblems(cadre),
    completeOrgFiles(cadre, context.globalState),
    // The daemon notices that a branch was merged with git only when it is asked.
    window.onDidChangeWindowState(({ focused }) => focused && cadre.board.refreshAll()),
    workspace.onDidGrantWorkspaceTrust(async () => {
      await cadre.open();
      cadre.board.refresh();
    }),
  );
  void cadre.open();
}
