import {
  CompletionItem,
  CompletionItemKind,
  Disposable,
  extensions,
  languages,
  Uri,
  workspace,
} from "vscode";
import type { Memento, Position, TextDocument } from "vscode";
import type { Cadre } from "../cadre";
import { isOrgFile } from "./files";
import { suggest, type Schema, type Suggestion } from "./suggest";

const SCHEME = "cadre-schema";
const REMEMBERED = "orgSchema";
const KINDS = {
  key: CompletionItemKind.Property,
  value: CompletionItemKind.EnumMember,
  name: CompletionItemKind.Reference,
};

/** What Red Hat's YAML extension exports. */
interface YamlExtension {
  registerContributor(
    scheme: string,
    schemaFor: (resource: string) => string | undefined,
    content: (uri: string) => Promise<string>,
  ): boolean;
}

/** Completes org files from the daemon's schema, which is remembered for when it is away. */
export function completeOrgFiles({ home, link }: Cadre, memory: Memento): Disposable {
  const schema = async () => {
    const fresh = await link.client?.orgs.getOrgSchema({}).catch(() => undefined);
    if (fresh) await memory.update(REMEMBERED, fresh.json);
    return memory.get(REMEMBERED, "{}");
  };
  const isOurs = (document: TextDocument) => isOrgFile(home, document.fileName, document.getText());
  // The YAML extension runs a server, so it is not woken before an org file is opened.
  let lent: Promise<boolean> | undefined;
  const lend = (document: TextDocument) => {
    if (isOurs(document)) lent ??= lendToYamlExtension(isOurs, schema).catch(() => false);
  };
  workspace.textDocuments.forEach(lend);

  const provideCompletionItems = async (document: TextDocument, position: Position) => {
    if (!isOurs(document)) return [];
    const [text, offset] = [document.getText(), document.offsetAt(position)];
    const all = suggest(JSON.parse(await schema()) as Schema, text, offset);
    return ((await lent) ? all.filter(({ kind }) => kind === "name") : all).map(completion);
  };
  return Disposable.from(
    workspace.onDidOpenTextDocument(lend),
    languages.registerCompletionItemProvider("yaml", { provideCompletionItems }),
  );
}

async function lendToYamlExtension(
  isOurs: (document: TextDocument) => boolean,
  schema: () => Promise<string>,
): Promise<boolean> {
  const yaml = await extensions.getExtension<YamlExtension>("redhat.vscode-yaml")?.activate();
  const schemaFor = (resource: string) => {
    const { fsPath } = Uri.parse(resource);
    const document = workspace.textDocuments.find(({ fileName }) => fileName === fsPath);
    return document && isOurs(document) ? `${SCHEME}://schema/org.json` : undefined;
  };
  return yaml?.registerContributor(SCHEME, schemaFor, schema) ?? false;
}

function completion({ kind, label, insert, detail, description, required }: Suggestion) {
  const item = new CompletionItem({ label, description: detail }, KINDS[kind]);
  item.insertText = insert;
  item.documentation = description;
  item.sortText = `${required ? 0 : 1}${label}`;
  return item;
}
