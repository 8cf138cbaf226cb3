import { Diagnostic, Disposable, languages, Position, Range, workspace } from "vscode";
import type { TextDocument } from "vscode";
import type { Problem } from "../api";
import type { Cadre } from "../cadre";
import { printable } from "../words/plain";
import { isOrgFile } from "./files";

/** Underlines what the daemon finds wrong with an org file, as it is typed. */
export function markProblems({ home, link }: Cadre): Disposable {
  const marks = languages.createDiagnosticCollection("cadre");
  const validate = async (document: TextDocument) => {
    const { uri, version, fileName: path, languageId } = document;
    if (languageId !== "yaml" || uri.scheme !== "file") return;
    const text = document.getText();
    const source = { case: "file" as const, value: { path, content: Buffer.from(text) } };
    const verdict = isOrgFile(home, path, text)
      ? await link.client?.orgs.validateOrg({ org: { source } }).catch(() => undefined)
      : undefined;
    if (document.isClosed || document.version !== version) return;
    marks.set(
      uri,
      verdict?.org?.problems.map((problem) => diagnostic(document, problem)),
    );
  };
  link.on("change", () => void Promise.all(workspace.textDocuments.map(validate)));
  return Disposable.from(
    marks,
    workspace.onDidOpenTextDocument(validate),
    workspace.onDidChangeTextDocument(({ document }) => validate(document)),
    workspace.onDidCloseTextDocument(({ uri }) => marks.delete(uri)),
  );
}

function diagnostic(document: TextDocument, problem: Problem): Diagnostic {
  const line = document.lineAt(Math.min(Math.max(problem.line, 1), document.lineCount) - 1);
  // The daemon counts characters, and the editor UTF-16 units.
  const before = Array.from(line.text).slice(0, Math.max(problem.column - 1, 0));
  const start = new Position(line.lineNumber, before.join("").length);
  const range = document.getWordRangeAtPosition(start) ?? new Range(start, line.range.end);
  const message = [problem.message, problem.suggestion].filter(Boolean).join("; ");
  return Object.assign(new Diagnostic(range, printable(message)), { source: "cadre" });
}
