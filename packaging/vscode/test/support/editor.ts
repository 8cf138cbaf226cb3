import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import {
  chromium,
  type Browser,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";
import { PATIENCE_MS, REPOSITORY, until, write, type User } from "./user";

/** A folder with `code-server` and the Node.js that it needs. */
const CODE_SERVER_BIN = process.env.CADRE_TEST_CODE_SERVER;
const CHROMIUM = process.env.CADRE_TEST_CHROMIUM ?? "/usr/bin/chromium";
/** A folder for pictures of the window, if any are wanted. */
const SCREENSHOTS = process.env.CADRE_TEST_SCREENSHOTS;
const VSIX = join(REPOSITORY, "packaging/vscode/cadre.vsix");

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Real VS Code with the packaged extension installed, served on loopback to real Chromium. */
export class Editor {
  private constructor(
    private readonly server: ChildProcess,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  /** Opens the user's project, which starts out in Restricted Mode. */
  static async open(user: User): Promise<Editor> {
    const [data, extensions] = [join(user.root, "data"), join(user.root, "extensions")];
    write(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
    const folders = ["--user-data-dir", data, "--extensions-dir", extensions];
    const PATH = [CODE_SERVER_BIN, user.env.PATH].filter(Boolean).join(":");
    const env = { ...user.env, PATH, EXTENSIONS_GALLERY: "{}" };
    // VS Code takes its extensions' PATH from a login shell.
    write(join(user.root, ".profile"), `export PATH='${PATH}'\n`);
    execFileSync("code-server", [...folders, "--install-extension", VSIX], { env });

    const flags = ["--auth", "none", "--disable-telemetry", "--disable-update-check"];
    const server = spawn("code-server", [...folders, ...flags, "--bind-addr", "127.0.0.1:0"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    process.once("exit", () => stop(server));
    let log = "";
    server.stdout.on("data", (chunk: Buffer) => (log += chunk.toString()));
    const address = await until("code-server", () => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0]);

    const browser = await chromium.launch({ executablePath: CHROMIUM });
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${address}/?folder=${user.project}`);
    const editor = new Editor(server, browser, page);
    await editor.statusBar.waitFor();
    return editor;
  }

  get statusBar(): Locator {
    return this.page.locator('[id="cadre.cadre.cadre.quota"]');
  }

  /** The counts of the review and the queue, in the status bar. */
  get backlog(): Locator {
    return this.page.locator('[id="cadre.cadre.cadre.backlog"]');
  }

  /** Those that show, as toasts or in the notification centre. */
  get notifications(): Locator {
    return this.page.locator(".notification-list-item").filter({ visible: true });
  }

  get dialog(): Locator {
    return this.page.locator(".monaco-dialog-box");
  }

  /** The page of the timeline that is open. */
  get timeline(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  treeItem(text: string | RegExp, view: "Runs" | "To Review" | "Queue" = "Runs"): Locator {
    const title = this.page.locator(".pane-header").getByText(view, { exact: true });
    const pane = this.page.locator(".sidebar .pane", { has: title });
    return pane.getByRole("treeitem").filter({ hasText: text });
  }

  /** A row shows its buttons under the pointer. */
  async pressInRow(row: Locator, name: string): Promise<void> {
    await row.hover();
    await press(row, name);
  }

  /** Toasts fade, so this looks in the notification centre, where they stay. */
  async findNotification(text: string): Promise<Locator> {
    const centre = this.page.locator(".notifications-center.visible");
    if (!(await centre.isVisible())) await this.page.locator('[id="status.notifications"]').click();
    const found = centre.locator(".notification-list-item").filter({ hasText: text }).first();
    await found.waitFor();
    return found;
  }

  clearNotifications(): Promise<void> {
    return this.command("Notifications: Clear All Notifications");
  }

  async photograph(name: string): Promise<void> {
    if (SCREENSHOTS) await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
  }

  async command(name: string): Promise<void> {
    // The palette lists only the commands that there were when it opened.
    await until(`the command ${name}`, async () => {
      const palette = this.page.locator(".quick-input-box input");
      if (await palette.isVisible()) await palette.press("Escape");
      await this.page.locator(".part.statusbar").focus();
      await this.page.keyboard.press("F1");
      await palette.fill(`>${name}`);
      const chosen = this.entry(name).click({ timeout: 10_000 });
      return chosen.then(
        () => true,
        () => false,
      );
    });
  }

  /** Picks from the quick pick that is showing. */
  async choose(label: string): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(label);
    await this.entry(label).click();
  }

  /** Fills in the input box that has this prompt. */
  async type(prompt: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-message").filter({ hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async trustWorkspace(): Promise<void> {
    await this.page.locator(".part.statusbar").getByText("Restricted Mode").click();
    await press(this.page.locator(".workspace-trust-editor"), "Trust");
    await this.page.locator(".workspace-trust-editor.trusted").waitFor();
    await this.page.keyboard.press("Escape");
    await this.command("View: Close All Editors");
  }

  async close(): Promise<void> {
    await this.browser.close();
    const exited = once(this.server, "exit");
    stop(this.server);
    await exited;
  }

  private entry(label: string): Locator {
    return this.page.locator(".quick-input-list-entry").filter({ hasText: label }).first();
  }
}

export function press(within: Locator | FrameLocator, name: string): Promise<void> {
  return within.getByRole("button", { name, exact: true }).click();
}

function stop({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
}
