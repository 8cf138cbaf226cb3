import { randomUUID } from "node:crypto";
import { Uri, window, type ViewColumn, type WebviewPanel } from "vscode";

/** An empty page that can load the extension's own script and styles, and nothing else. */
export function createPanel(extension: Uri, title: string, column: ViewColumn): WebviewPanel {
  const file = (path: string) => Uri.joinPath(extension, path);
  const panel = window.createWebviewPanel("cadre.timeline", title, column, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    retainContextWhenHidden: true,
    localResourceRoots: [file("dist"), file("media")],
  });
  const { webview } = panel;
  const address = (path: string) => webview.asWebviewUri(file(path)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  webview.html = `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${address("media/timeline.css")}">
      </head>
      <body><script nonce="${nonce}" src="${address("dist/timeline.js")}"></script></body>
    </html>`;
  return panel;
}
