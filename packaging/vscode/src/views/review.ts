import { once } from "node:events";
import { commands, ViewColumn } from "vscode";
import type { Run } from "../api";
import type { Cadre } from "../cadre";
import { plural } from "../words/format";
import { hasBegun, hasEnded } from "../words/run";
import { closeChanges, showChanges } from "./changes";
import { attempt, inform } from "./messages";
import type { Timeline, Timelines } from "./timeline";

/**
 * Goes through the runs that need the owner, each with its timeline beside its changes. It moves
 * on when the run no longer needs them, whichever client saw to that, and ends with its timeline.
 */
export class Review {
  private current: { run: Run; timeline: Timeline } | undefined;
  private readonly skipped = new Set<string>();
  private passed = 0;
  private steps = Promise.resolve();

  constructor(
    private readonly cadre: Cadre,
    private readonly timelines: Timelines,
  ) {
    cadre.board.on("change", () => void this.step(() => this.leaveIfSettled()));
  }

  /** Begins with the run `first`, if there is one. */
  async start(first?: string): Promise<void> {
    const { board, link } = this.cadre;
    await link.require();
    board.refreshAll();
    await once(board, "change");
    await this.step(() => {
      this.skipped.clear();
      this.passed = 0;
      return this.goTo(this.remaining().find(({ id }) => id === first) ?? this.remaining()[0]);
    });
  }

  skip(): Promise<void> {
    return this.step(async () => {
      if (!this.current) return;
      this.skipped.add(this.current.run.id);
      await this.advance();
    });
  }

  /** Steps take turns, as each closes tabs and opens others. */
  private step(work: () => Promise<void>): Promise<void> {
    return (this.steps = this.steps.then(() => attempt(work)));
  }

  private remaining(): Run[] {
    return this.cadre.board.toReview.filter(({ id }) => !this.skipped.has(id));
  }

  private async leaveIfSettled(): Promise<void> {
    if (!this.current) return;
    const shown = occasion(this.current.run);
    if (this.remaining().some((run) => occasion(run) === shown)) this.showProgress();
    else await this.advance();
  }

  private advance(): Promise<void> {
    this.passed += 1;
    return this.goTo(this.remaining()[0]);
  }

  private async goTo(run: Run | undefined): Promise<void> {
    const left = this.current;
    left?.timeline.panel.dispose();
    if (left) await closeChanges(left.run.id);
    if (run) await this.show(run);
    else void inform(closingWords(this.cadre.board.toReview.length));
  }

  private async show(run: Run): Promise<void> {
    // The changes open first, as they go wherever the focus is, and a new timeline takes that.
    const hasChanges = hasEnded(run) && hasBegun(run) && run.size?.files !== 0n;
    await commands.executeCommand("workbench.action.focusFirstEditorGroup");
    if (hasChanges) await attempt(() => showChanges(this.cadre, run));
    const timeline = this.timelines.show(run, hasChanges ? ViewColumn.Two : ViewColumn.One);
    this.setCurrent({ run, timeline });
    timeline.panel.onDidDispose(() => this.setCurrent(undefined));
    this.showProgress();
  }

  private setCurrent(current: Review["current"]): void {
    this.current = current;
    void commands.executeCommand("setContext", "cadre.reviewing", current !== undefined);
  }

  private showProgress(): void {
    if (!this.current) return;
    const { timeline } = this.current;
    timeline.progress = `${this.passed + 1} of ${this.passed + this.remaining().length}`;
    timeline.update();
  }
}

/** A run that went on and came back has new work to show. */
function occasion(run: Run): string {
  return [run.id, run.followUps.length, hasEnded(run)].join();
}

function closingWords(left: number): string {
  return left > 0 ? `${plural(left, "run")} still to review.` : "Nothing awaits your review.";
}
