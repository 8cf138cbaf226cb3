// The real cadrectl and cadred in a home of their own, and real Chromium signed in to them.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

import { startModel } from "./model.js";

const BINARIES =
  process.env["CADRE_TEST_BINARIES"] ?? fileURLToPath(new URL("../../../target/debug", import.meta.url));
const CADRECTL = join(BINARIES, "cadrectl");
const PATH = process.env["PATH"] ?? "";
const PATIENCE_MS = 60_000;

function findChromium() {
  const places = PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const found = process.env["CHROMIUM"] ?? places.find(existsSync);
  assert(found, "Put chromium on PATH, or name it in CHROMIUM.");
  return found;
}

/** @typedef {Awaited<ReturnType<typeof setUp>>} Rig */

/**
 * Also fails if the page threw, broke its content policy or asked anything of another origin.
 * @param {Parameters<typeof startModel>[0]} script @param {(rig: Rig) => Promise<void>} steps
 */
export async function withDashboard(script, steps) {
  /** @type {(() => unknown)[]} */
  const undo = [];
  try {
    const rig = await setUp(script, undo);
    await steps(rig);
    assert.deepEqual(rig.complaints, []);
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

/** @param {Parameters<typeof startModel>[0]} script @param {(() => unknown)[]} undo */
async function setUp(script, undo) {
  const root = await mkdtemp(join(tmpdir(), "cadre-"));
  undo.push(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));
  const env = { PATH, HOME: root, CADRE_HOME: join(root, "home"), CADRE_NO_KEYRING: "1" };
  /** @param {string} program @param {string[]} args */
  const exec = async (program, ...args) =>
    (await promisify(execFile)(program, args, { env, cwd: root })).stdout.trim();
  /** @param {string[]} args */
  const ctl = (...args) => exec(CADRECTL, ...args);
  /** @param {string} path @param {string} text */
  async function write(path, text) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  /** @param {string} name @param {Record<string, string>} files */
  async function repository(name, files) {
    for (const [path, text] of Object.entries(files)) await write(join(name, path), text);
    await write(".gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n");
    for (const args of [
      ["init", "-b", "main"],
      ["add", "."],
      ["commit", "-m", "Start"],
    ])
      await exec("git", "-C", name, ...args);
    return join(root, name);
  }

  const model = await startModel(script);
  undo.push(model.stop);
  const provider = {
    id: "local",
    base_url: model.url,
    local: true,
    reserve_pct: 0,
    models: [{ name: "ash", tier: "strong", rpd: 100 }],
  };
  await write(
    "home/config.yaml",
    JSON.stringify({ providers: [provider], settings: { notify: { desktop: false } } }),
  );

  const server = spawn(CADRECTL, ["serve", "--port", "0"], {
    env,
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
  });
  undo.push(
    () => ctl("daemon", "stop"),
    () => server.kill(),
  );
  const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  const port = /:(\d+)\//.exec(greeting)?.[1];
  assert(port, "cadrectl serve did not start");
  const link = await ctl("ui", "--print", "--port", port);

  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  undo.push(() => browser.close());
  const context = await browser.newContext();
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  /** @type {string[]} */
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (line) => /Content Security Policy|Trusted/.test(line.text()) && complaints.push(line.text()),
  );
  page.on(
    "request",
    (request) => request.url().startsWith(new URL(link).origin) || complaints.push(request.url()),
  );
  await page.goto(link);

  /** Waits until the page shows this text. @param {string | RegExp} text */
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  /** @param {"link" | "button"} role @param {string} name */
  const press = (role, name) => page.getByRole(role, { name, exact: true }).click();
  /** Posts to the API as the owner. @param {string} path @param {object} data */
  async function api(path, data) {
    const { origin, hash } = new URL(link);
    const headers = { authorization: `Bearer ${hash.replace("#token=", "")}` };
    const response = await context.request.post(`${origin}/api/v1${path}`, { headers, data });
    assert(response.ok(), await response.text());
    return response.json();
  }
  /** @param {string} project @param {string[]} args */
  const git = (project, ...args) => exec("git", "-C", project, ...args);
  return { page, link, root, model, complaints, api, git, ctl, write, repository, see, press };
}
