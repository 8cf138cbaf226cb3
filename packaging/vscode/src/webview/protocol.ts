// What the extension and a timeline's page say to each other. Every string is plain text.
import type { Row } from "../words/event";
import type { Action, Tone } from "../words/run";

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
  { kind: "state"; summary: Summary; requests: Request[] } | { kind: "rows"; rows: Row[] };

export type FromPage =
  | { kind: "ready" }
  | { kind: "action"; action: Action }
  | { kind: "answer"; id: string; approve: boolean; words: string };
