import { EventEmitter } from "node:events";
import { timestampMs, type Timestamp } from "@bufbuild/protobuf/wkt";
import { RunStatus, type AgentActivity, type Approval, type ListQueueResponse } from "../api";
import type { Run, Standing, WatchRunsResponse } from "../api";
import { nextChange } from "../words/quota";
import { ENDINGS, hasEnded, wasRemoved } from "../words/run";
import { NO_LIMIT, type Client } from "./client";
import { explain, isDisconnection } from "./errors";

const ENDED_RUNS_KEPT = 50;
const JOBS_LISTED = 40;
/** A burst of changes costs the daemon, and the editor, one refresh. */
const SETTLE_MS = 100;
/** Listing costs the daemon a pass over every run, so mere progress repeats it only this often. */
const RELIST_MS = 60_000;
const SOONEST_RESET_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Entry {
  run: Run;
  /** Empty for a run that ended before we looked. */
  agents: AgentActivity[];
}

/** What the daemon has said of its runs, queue, approvals and quota. Every view is drawn from it. */
export class Board extends EventEmitter<{ change: []; ended: [Run]; fault: [string] }> {
  approvals: Approval[] = [];
  standings: Standing[] = [];
  /** The front of the queue, and its length. */
  queue: Pick<ListQueueResponse, "jobs" | "total"> = { jobs: [], total: 0 };
  /** The ended runs that await review, oldest first. */
  private unreviewed: Run[] = [];
  private known = new Map<string, Entry>();
  private listedAt = 0;
  private client: Client | undefined;
  private reading = Promise.resolve();
  private settling: NodeJS.Timeout | undefined;
  private reset: NodeJS.Timeout | undefined;

  /** Open runs, newest first, then ended ones, the last to change first. */
  get entries(): Entry[] {
    return [...this.known.values()];
  }

  /** Runs that ask something come first, as work waits on them. Later ones may build on earlier. */
  get toReview(): Run[] {
    const asking = this.entries.filter(({ run }) => run.status === RunStatus.WAITING).reverse();
    const ended = this.unreviewed.filter(({ id }) => this.known.get(id)?.run.awaitsReview ?? true);
    return [...asking.map(({ run }) => run), ...ended];
  }

  run(id: string): Run | undefined {
    return this.known.get(id)?.run ?? this.unreviewed.find((run) => run.id === id);
  }

  /** Keeps up with the daemon, and rejects when the connection ends. */
  async follow(client: Client): Promise<void> {
    this.client = client;
    try {
      for await (const news of client.runs.watchRuns({})) {
        const latest = { limit: ENDED_RUNS_KEPT, statuses: ENDINGS };
        this.take(news, news.complete ? (await client.runs.listRuns(latest)).runs : []);
      }
    } finally {
      this.client = undefined;
      clearTimeout(this.reset);
    }
  }

  /** Reads the approvals and the quota again, and tells the views. */
  refresh(): void {
    // Reads take turns, so that an old answer never replaces a newer one.
    this.settling ??= setTimeout(() => {
      this.reading = this.reading.then(() => this.read());
      void this.reading.then(() => this.emit("change"));
    }, SETTLE_MS);
  }

  /** The same, and lists the queue and what awaits review. */
  refreshAll(): void {
    this.listedAt = 0;
    this.refresh();
  }

  private take({ runs, complete }: WatchRunsResponse, recent: Run[]): void {
    const before = this.known;
    const news = [
      ...recent.map((run) => ({ run, agents: [] })),
      ...runs.flatMap(({ run, agents }) => (run ? [{ run, agents }] : [])),
    ];
    const entries = merge(complete ? [] : this.entries, news);
    this.known = new Map(entries.map((entry) => [entry.run.id, entry]));
    for (const { run } of entries) {
      const earlier = before.get(run.id)?.run;
      if (hasEnded(run) && earlier && !hasEnded(earlier)) this.emit("ended", run);
    }
    const isProgress = ({ run }: Entry) =>
      run.status === RunStatus.RUNNING && before.get(run.id)?.run.status === run.status;
    if (!complete && news.every(isProgress)) this.refresh();
    else this.refreshAll();
  }

  private async read(): Promise<void> {
    this.settling = undefined;
    if (!this.client) return;
    const { approvals, queue, quota, runs } = this.client;
    try {
      this.approvals = (await approvals.listApprovals({})).approvals;
      this.standings = (await quota.getQuota({})).standings;
      this.refreshAt(nextChange(this.standings));
      if (Date.now() - this.listedAt < RELIST_MS) return;
      this.listedAt = Date.now();
      // In this order, a job that has left the queue is never missing from the review.
      this.queue = await queue.listQueue({ limit: JOBS_LISTED });
      const awaiting = await runs.listRuns({ awaitingReview: true, limit: NO_LIMIT });
      this.unreviewed = awaiting.runs.reverse();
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

/**
 * A later entry replaces an earlier one for the same run. Of the ended runs, those that changed
 * longest ago drop out. Removed jobs are counted apart, so that they crowd out no work.
 */
export function merge(known: Entry[], news: Entry[]): Entry[] {
  const ms = (at: Timestamp | undefined) => (at ? timestampMs(at) : 0);
  const latest = new Map([...known, ...news].map((entry) => [entry.run.id, entry]));
  const all = [...latest.values()].sort((a, b) => ms(b.run.createdAt) - ms(a.run.createdAt));
  const ended = all
    .filter(({ run }) => hasEnded(run))
    .sort((a, b) => ms(b.run.updatedAt) - ms(a.run.updatedAt));
  return [
    ...all.filter(({ run }) => !hasEnded(run)),
    ...ended.filter(({ run }) => !wasRemoved(run)).slice(0, ENDED_RUNS_KEPT),
    ...ended.filter(({ run }) => wasRemoved(run)).slice(0, ENDED_RUNS_KEPT),
  ];
}
