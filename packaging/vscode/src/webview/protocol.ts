// What the extension and a timeline's page say to each other. Every string is plain text.
import type { Row } from "../words/event";
import type { Action, Tone } from "../words/run";
import type { Verdict } from "../words/verdict";

export interface Summary {
  goal: string;
  status: string;
  tone: Tone;
  facts: string;
  actions: Action[];
}

export interface Request {
  id: string;
  heading: string;
  prompt: string;
  /** Unset if this window may not answer. */
  takes: "verdict" | "words" | undefined;
}

export type ToPage =
  | { kind: "state"; summary: Summary; requests: Request[] }
  | { kind: "rows"; rows: Row[] }
  | { kind: "verdict"; verdict: Verdict | undefined };

export type FromPage =
  | { kind: "ready" }
  | { kind: "accept" }
  | { kind: "action"; action: Action }
  | { kind: "answer"; id: string; approve: boolean; words: string };
