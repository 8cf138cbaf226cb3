import { declared, locate, type Cursor } from "./cursor";

/** The part of JSON Schema that the daemon's schema of org files uses. */
export interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  const?: unknown;
  default?: unknown;
  definitions?: Record<string, Schema>;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  type?: string | string[];
}

export interface Suggestion {
  /** A `name` is one that the file itself declares, which no schema can know. */
  kind: "key" | "value" | "name";
  label: string;
  insert: string;
  detail?: string;
  description?: string;
  required?: boolean;
}

const NAMES_AGENTS = /^(agent|builder|chair|diverse_from|join|manager|members|reviewers?|workers)$/;

/** What may be typed at `offset` in an org file. */
export function suggest(root: Schema, text: string, offset: number): Suggestion[] {
  const cursor = locate(text, offset);
  if (!cursor) return [];
  let schemas = variants(root, root);
  for (const step of cursor.path) {
    schemas = schemas.flatMap((schema) =>
      variants(root, typeof step === "number" ? schema.items : schema.properties?.[step]),
    );
  }
  const all = [...keys(schemas, cursor), ...schemas.flatMap(values), ...names(schemas, cursor)];
  return all.filter(({ label }, index) => all.findIndex((it) => it.label === label) === index);
}

function variants(root: Schema, schema: Schema | undefined): Schema[] {
  if (!schema) return [];
  if (schema.$ref) {
    return variants(root, root.definitions?.[schema.$ref.replace("#/definitions/", "")]);
  }
  return schema.anyOf?.flatMap((variant) => variants(root, variant)) ?? [schema];
}

function keys(schemas: Schema[], { siblings, hasColon }: Cursor): Suggestion[] {
  if (!siblings) return [];
  // The keys so far tell which kind of step this is, unless one of them is misspelt.
  const fitting = schemas.filter((schema) => admits(schema, siblings));
  return (fitting.length > 0 ? fitting : schemas).flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties)
      .filter(([label]) => !siblings.has(label))
      .map(([label, key]) => ({
        kind: "key",
        label,
        insert: hasColon ? label : `${label}: `,
        detail: key.default ? `default: ${JSON.stringify(key.default)}` : undefined,
        description: key.description,
        required: required.includes(label),
      })),
  );
}

function admits({ properties }: Schema, siblings: Map<string, unknown>): boolean {
  return (
    properties !== undefined &&
    [...siblings].every(([name, value]) => {
      const key = properties[name];
      return key !== undefined && (key.const ?? value) === value;
    })
  );
}

function values(schema: Schema): Suggestion[] {
  const choices = schema.type === "boolean" ? [true, false] : (schema.enum ?? [schema.const]);
  const labels = choices.filter((choice) => choice !== undefined).map(String);
  return labels.map((label) => ({ kind: "value", label, insert: label }));
}

function names(schemas: Schema[], { path, document }: Cursor): Suggestion[] {
  if (!schemas.some(({ type }) => type?.includes("string"))) return [];
  const key = path.findLast((step) => typeof step === "string") ?? "";
  const agents = NAMES_AGENTS.test(key) ? declared(document, "agents", "id") : [];
  const checks = key === "checks" ? ["all", ...declared(document, "checks", "name")] : [];
  return [...agents, ...checks].map((label) => ({ kind: "name", label, insert: label }));
}
