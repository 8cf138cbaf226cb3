import { basename } from "node:path";
import { create } from "@bufbuild/protobuf";
import { window, workspace, type QuickPickItem } from "vscode";
import { ExecPolicy, OrgRefSchema, RunSpecSchema, Verdict } from "../api";
import type { OrgRef, Run, RunSpec } from "../api";
import type { Cadre } from "../cadre";
import type { Client } from "../daemon/client";
import { explain } from "../daemon/errors";
import { isOrgFile } from "../org/files";
import { ask, confirm, pick } from "../views/messages";
import { particulars, verdict } from "../words/forecast";
import { cost } from "../words/format";
import { mentionVolatileKeys } from "./steer";

const WITH_CHECKS = "Start and Allow Checks";
const DEMO = "Try the Scripted Model";

/** Asks for a team and a goal, shows the forecast, and starts the run if the user still wants it. */
export async function start(cadre: Cadre): Promise<Run | undefined> {
  const client = await cadre.trustedClient();
  const project = await chooseFolder();
  const org = project && (await chooseOrg(client, cadre.home));
  const goal = org && (await ask(`Run on ${basename(project)}`, "What should the team do?"));
  if (!goal) return undefined;

  const spec = create(RunSpecSchema, { org, goal, project });
  if (!(await agreeToForecast(await cadre.trustedClient(), spec))) return undefined;
  return admit(await cadre.trustedClient(), spec);
}

async function chooseFolder(): Promise<string | undefined> {
  const folders = workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder in a git repository first.");
  return (folders.length > 1 ? await window.showWorkspaceFolderPick() : folders[0])?.uri.fsPath;
}

async function chooseOrg(client: Client, home: string): Promise<OrgRef | undefined> {
  const { orgs } = await client.orgs.listOrgs({});
  const items: (QuickPickItem & Pick<OrgRef, "source">)[] = orgs.map((org) => ({
    label: org.name,
    description: org.problems.length > 0 ? "does not load" : `about ${cost(org.roughCost)}`,
    detail: org.problems[0]?.message ?? org.description,
    source: { case: "name", value: org.name },
  }));
  const open = window.activeTextEditor?.document;
  if (open && isOrgFile(home, open.fileName, open.getText())) {
    const value = { path: open.fileName, content: Buffer.from(open.getText()) };
    const { source } = create(OrgRefSchema, { source: { case: "file", value } });
    items.unshift({ label: basename(open.fileName), description: "the open file", source });
  }
  const chosen = await pick("Which team?", items);
  return chosen && create(OrgRefSchema, { source: chosen.source });
}

/** Completes `spec` with what the user chooses. */
async function agreeToForecast(client: Client, spec: RunSpec): Promise<boolean> {
  spec.environment = await client.environment();
  const forecast = await client.runs.forecastRun({ spec: { ...spec, allowDirty: true } });
  const detail = particulars(forecast, new Date());
  if (forecast.verdict === Verdict.CANNOT_RUN) {
    spec.demo = (await confirm(verdict(forecast), detail, DEMO)) === DEMO;
    return spec.demo;
  }
  const checks =
    "Checks run code that agents wrote. Unless you allow them now, the run asks first.";
  const choice = await confirm(verdict(forecast), `${detail}\n\n${checks}`, "Start", WITH_CHECKS);
  if (choice === WITH_CHECKS) spec.exec = ExecPolicy.ALLOWED;
  return choice !== undefined;
}

async function admit(client: Client, spec: RunSpec): Promise<Run | undefined> {
  try {
    const { run, volatileKeys } = await client.runs.startRun({ spec });
    mentionVolatileKeys(volatileKeys);
    return run;
  } catch (error) {
    // The daemon's message names the flag that would get past its refusal.
    if (spec.allowDirty || !explain(error).includes("--allow-dirty")) throw error;
    const detail = "The run would not see them. It never touches your checkout.";
    const go = await confirm("This folder has uncommitted changes.", detail, "Use the Last Commit");
    return go && admit(client, { ...spec, allowDirty: true });
  }
}
