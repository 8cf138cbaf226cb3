import { window, workspace, type ExtensionContext } from "vscode";
import { Cadre } from "./cadre";
import { registerCommands } from "./commands/register";
import { completeOrgFiles } from "./org/completion";
import { markProblems } from "./org/problems";
import { notify } from "./views/notifications";
import { serveReviews } from "./views/review";
import { showStatusBar } from "./views/status-bar";
import { Timelines } from "./views/timeline";
import { showTree } from "./views/tree";

export function activate(context: ExtensionContext): void {
  const cadre = new Cadre();
  const log = window.createOutputChannel("Cadre", { log: true });
  cadre.board.on("fault", (cause) => log.error(cause));
  cadre.link.on("change", () => {
    log.info(cadre.link.client ? "Connected." : (cadre.link.trouble ?? "cadred is not running."));
  });
  notify(cadre);
  context.subscriptions.push(
    cadre,
    log,
    showTree(cadre),
    showStatusBar(cadre),
    ...serveReviews(cadre),
    ...registerCommands(cadre, new Timelines(cadre, context.extensionUri)),
    markProblems(cadre),
    completeOrgFiles(cadre, context.globalState),
    workspace.onDidGrantWorkspaceTrust(async () => {
      await cadre.open();
      cadre.board.refresh();
    }),
  );
  void cadre.open();
}
