import { isMap, isPair, isScalar, isSeq, parseDocument, visit, type Document } from "yaml";

const MARK = "cadre-cursor";

/** Where the cursor is in a YAML file that is being typed. */
export interface Cursor {
  /** The keys and indexes that lead to the mapping that it is a key of, or the value that it is. */
  path: (string | number)[];
  /** If a key may go here, the mapping's other entries. */
  siblings: Map<string, unknown> | undefined;
  /** The key that is being typed has its colon already. */
  hasColon: boolean;
  document: Document;
}

/** Puts a mark in place of the word at `offset`, and sees where the parser finds it. */
export function locate(text: string, offset: number): Cursor | undefined {
  const lineStart = text.slice(0, offset).lastIndexOf("\n") + 1;
  const lead = text.slice(lineStart, offset).replace(/[\w-]*$/, "");
  const rest = text.slice(offset).replace(/^[\w-]*/, "");
  const alone = /^\s*(- +)*$/.test(lead) && /^[ \t]*(\r?\n|$)/.test(rest);
  const document = parseDocument(
    text.slice(0, lineStart) + lead + MARK + (alone ? ":" : "") + rest,
  );

  let cursor: Cursor | undefined;
  visit(document, {
    Scalar(role, scalar, ancestors) {
      if (scalar.value !== MARK) return undefined;
      const chain = role === "key" ? ancestors.slice(0, -1) : [...ancestors, scalar];
      const siblings = role === "key" ? entries(chain.at(-1)) : undefined;
      cursor = { path: pathOf(chain), siblings, hasColon: rest.startsWith(":"), document };
      return visit.BREAK;
    },
  });
  return cursor;
}

/** The `field` of each item of a top-level list, such as the agents' ids. */
export function declared(document: Document, list: string, field: string): string[] {
  const found = document.get(list);
  const values = isSeq(found) ? found.items.map((item) => entries(item).get(field)) : [];
  return values.filter((value): value is string => typeof value === "string" && value !== MARK);
}

function pathOf(chain: readonly unknown[]): Cursor["path"] {
  return chain.flatMap((node, depth): Cursor["path"] => {
    if (isPair(node)) return [String(node.key)];
    return isSeq(node) ? [node.items.indexOf(chain[depth + 1])] : [];
  });
}

function entries(node: unknown): Map<string, unknown> {
  const pairs = isMap(node) ? node.items : [];
  const all = new Map(pairs.map((it) => [String(it.key), isScalar(it.value) && it.value.value]));
  all.delete(MARK);
  return all;
}
