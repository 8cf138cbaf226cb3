import { Disposable, RelativePattern, StatusBarAlignment, Uri, window, workspace } from "vscode";
import type { StatusBarItem } from "vscode";
import type { Cadre } from "../cadre";
import { dotted, exact } from "../words/format";
import { inert } from "../words/plain";
import { breakdown, headline } from "../words/quota";
import { pick } from "./messages";

const NO_LIMITS = "No limits to show. `cadrectl provider add groq` adds a free key.";

export function showStatusBar(cadre: Cadre): Disposable {
  return Disposable.from(quotaItem(cadre), backlogItem(cadre));
}

function backlogItem(cadre: Cadre): StatusBarItem {
  const { board, link } = cadre;
  const item = window.createStatusBarItem("cadre.backlog", StatusBarAlignment.Left);
  item.name = "Cadre review and queue";
  cadre.onChange(() => {
    const [toReview, queued] = [board.toReview.length, board.queue.total];
    item.text = dotted(
      toReview > 0 && `$(checklist) ${exact(toReview)} to review`,
      queued > 0 && `$(list-ordered) ${exact(queued)} queued`,
    );
    item.tooltip = toReview > 0 ? "Review them one after another" : "Show the queue";
    item.command = toReview > 0 ? "cadre.review" : "cadre.queue.focus";
    if (link.client && item.text) item.show();
    else item.hide();
  });
  return item;
}

function quotaItem(cadre: Cadre): Disposable {
  const { board, link } = cadre;
  const item = window.createStatusBarItem("cadre.quota", StatusBarAlignment.Left);
  item.name = "Cadre quota";
  const draw = () => {
    if (!link.client) {
      item.text = "$(debug-disconnect) Cadre";
      item.tooltip = inert(link.trouble ?? "cadred is not running. Click to start it.");
      item.command = "cadre.startDaemon";
      return;
    }
    const [now, asked] = [new Date(), board.approvals.length];
    const limits = breakdown(board.standings, now).map((it) => [it.name, ...it.lines].join("\n"));
    const quota = `$(organization) ${inert(headline(board.standings, now))}`;
    item.text = dotted(quota, asked > 0 && `$(bell-dot) ${asked}`);
    item.tooltip = inert(limits.join("\n\n") || NO_LIMITS);
    item.command = "cadre.quota";
  };
  cadre.onChange(draw);
  draw();
  item.show();

  // Adding a provider changes the quota, though it changes no run.
  const config = new RelativePattern(Uri.file(cadre.home), "config.yaml");
  const watcher = workspace.createFileSystemWatcher(config);
  watcher.onDidCreate(() => board.refreshAll());
  watcher.onDidChange(() => board.refreshAll());
  return Disposable.from(item, watcher);
}

export async function showQuota({ link }: Cadre): Promise<void> {
  const { standings } = await (await link.require()).quota.getQuota({});
  const items = breakdown(standings, new Date()).flatMap(({ name, lines }) =>
    lines.map((description) => ({ label: name, description })),
  );
  await pick("Quota", items.length > 0 ? items : [{ label: NO_LIMITS, description: "" }]);
}
