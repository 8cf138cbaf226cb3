import { EventEmitter } from "node:events";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { AgentActivity, Approval, Run, Standing, WatchRunsResponse } from "../api";
import { nextChange } from "../words/quota";
import { hasEnded } from "../words/run";
import type { Client } from "./client";
import { explain, isDisconnection } from "./errors";

const ENDED_RUNS_KEPT = 50;
/** A burst of changes costs the daemon, and the editor, one refresh. */
const SETTLE_MS = 100;
const SOONEST_RESET_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Entry {
  run: Run;
  /** Empty for a run that ended before we looked. */
  agents: AgentActivity[];
}

/** What the daemon has said of its runs, approvals and quota. Every view is drawn from it. */
export class Board extends EventEmitter<{ change: []; ended: [Run]; fault: [string] }> {
  /** Open runs, then ended ones, each newest first. */
  entries: Entry[] = [];
  approvals: Approval[] = [];
  standings: Standing[] = [];
  private client: Client | undefined;
  private settling: NodeJS.Timeout | undefined;
  private reset: NodeJS.Timeout | undefined;

  run(id: string): Run | undefined {
    return this.entries.find(({ run }) => run.id === id)?.run;
  }

  /** Keeps up with the daemon, and rejects when the connection ends. */
  async follow(client: Client): Promise<void> {
    this.client = client;
    try {
      for await (const news of client.runs.watchRuns({})) {
        const recent = news.complete && (await client.runs.listRuns({ limit: ENDED_RUNS_KEPT }));
        this.take(news, recent ? recent.runs : []);
        this.refresh();
      }
    } finally {
      this.client = undefined;
      clearTimeout(this.reset);
    }
  }

  /** Reads the approvals and the quota again, and tells the views. */
  refresh(): void {
    this.settling ??= setTimeout(() => {
      this.settling = undefined;
      void this.read().then(() => this.emit("change"));
    }, SETTLE_MS);
  }

  private take(news: WatchRunsResponse, recent: Run[]): void {
    const open = new Set(this.entries.filter(({ run }) => !hasEnded(run)).map(({ run }) => run.id));
    this.entries = merge(news.complete ? [] : this.entries, [
      ...recent.map((run) => ({ run, agents: [] })),
      ...news.runs.flatMap(({ run, agents }) => (run ? [{ run, agents }] : [])),
    ]);
    for (const { run } of this.entries) {
      if (hasEnded(run) && open.has(run.id)) this.emit("ended", run);
    }
  }

  private async read(): Promise<void> {
    if (!this.client) return;
    const { approvals, quota } = this.client;
    try {
      this.approvals = (await approvals.listApprovals({})).approvals;
      this.standings = (await quota.getQuota({})).standings;
      this.refreshAt(nextChange(this.standings));
    } catch (error) {
      if (!isDisconnection(error)) this.emit("fault", explain(error));
    }
  }

  private refreshAt(time: number | undefined): void {
    clearTimeout(this.reset);
    if (time === undefined) return;
    const delay = Math.min(Math.max(time - Date.now(), SOONEST_RESET_MS), LONGEST_TIMER_MS);
    this.reset = setTimeout(() => this.refresh(), delay).unref();
  }
}

/** A later entry replaces an earlier one for the same run. Only the oldest ended runs drop out. */
export function merge(known: Entry[], news: Entry[]): Entry[] {
  const created = ({ run }: Entry) => (run.createdAt ? timestampMs(run.createdAt) : 0);
  const latest = new Map([...known, ...news].map((entry) => [entry.run.id, entry]));
  const all = [...latest.values()].sort((a, b) => created(b) - created(a));
  const ended = all.filter(({ run }) => hasEnded(run)).slice(0, ENDED_RUNS_KEPT);
  return [...all.filter(({ run }) => !hasEnded(run)), ...ended];
}
