import { RunStatus, type TestGroup, type Report, type Run } from "../api";
import { oneLine, printable } from "./plain";
import type { Tone } from "./run";

/** What judged a run's work, and what it found. */
export interface Verdict {
  lines: { tone: Tone; text: string }[];
  /** The diff of the tests, for as long as it awaits the owner's answer. */
  testChanges: string;
  acceptable: boolean;
}

export function verdictOn({ status, discarded, accepted }: Run, report: Report): Verdict {
  const line = (tone: Tone, text: string) => ({ tone, text: printable(text) });
  const lines = [
    report.evidenceMeaning && line("plain", `Evidence: ${report.evidenceMeaning}`),
    ...report.checksAfter.map(({ name, passed, summary }) =>
      line("quiet", `Check ${name} ${passed ? "passed" : "failed"}: ${summary}`),
    ),
    ...report.findings.map((it) => line(it.blocks ? "bad" : "plain", finding(it))),
    ...report.reviews.map(({ reviewer, approved, summary }) =>
      approved
        ? line("quiet", `${reviewer} approves: ${oneLine(summary)}`)
        : line("bad", `${reviewer} wants changes: ${oneLine(summary)}`),
    ),
    accepted &&
      line(
        "plain",
        `Accepted: changes to tests up to ${accepted.commit.slice(0, 7)}, by ${accepted.by}`,
      ),
  ];
  const isOpen = status === RunStatus.UNAPPROVED && !discarded;
  return {
    lines: lines.flatMap((it) => (it ? [it] : [])),
    testChanges: isOpen ? printable(report.testChanges) : "",
    acceptable: report.acceptable,
  };
}

function finding({ heading, tests, more }: TestGroup): string {
  const names = tests.map((name) => oneLine(name)).join(", ");
  return `${heading}: ${names}${more > 0 ? ` and ${more} more` : ""}`;
}
