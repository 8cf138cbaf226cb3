import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const REPOSITORY = resolve(__dirname, "../../../..");
const BINARIES = process.env.CADRE_TEST_BINARIES ?? join(REPOSITORY, "target/debug");
export const PATIENCE_MS = 90_000;

/** Someone with an empty home, a small repository and the real binaries. */
export class User {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "cadre-vscode-")));
  readonly project = join(this.root, "project");
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;

  constructor(homeName = "home") {
    this.home = join(this.root, homeName);
    this.env = {
      PATH: [BINARIES, process.env.PATH].join(delimiter),
      HOME: this.root,
      CADRE_HOME: this.home,
      CADRE_NO_KEYRING: "1",
      GIT_CONFIG_NOSYSTEM: "1",
    };
    write(join(this.root, ".gitconfig"), "[user]\nname = Test\nemail = test@cadre.invalid\n");
    mkdirSync(this.project);
    this.git("init", "--quiet", "--initial-branch", "main");
    this.commit({ "greeting.txt": "hello\n" });
  }

  /** Writes these files, commits every change, and gives the commit. */
  commit(files: Record<string, string>): string {
    for (const [name, text] of Object.entries(files)) write(join(this.project, name), text);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message", "Change");
    return this.git("rev-parse", "HEAD");
  }

  configure(providers: object[]): void {
    const settings = { notify: { desktop: false } };
    write(join(this.home, "config.yaml"), JSON.stringify({ providers, settings }));
  }

  addOrg(name: string, yaml: string): void {
    write(join(this.home, "orgs", `${name}.yaml`), `name: ${name}\n${yaml}`);
  }

  ctl(...args: string[]): string {
    return this.run("cadrectl", args);
  }

  git(...args: string[]): string {
    return this.run("git", args);
  }

  leave(): void {
    this.ctl("daemon", "stop");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private run(program: string, args: string[]): string {
    const options = { env: this.env, cwd: this.project, stdio: "pipe", encoding: "utf8" } as const;
    return execFileSync(program, args, options).trim();
  }
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await sleep(25);
  }
  throw new Error(`gave up waiting for ${what}`);
}
