// What starting a run and queueing a job both ask of the user.
import { basename } from "node:path";
import { create } from "@bufbuild/protobuf";
import { window, workspace, type QuickPickItem } from "vscode";
import { OrgRefSchema, RunSpecSchema, type OrgRef, type RunSpec, type VolatileKey } from "../api";
import type { Cadre } from "../cadre";
import type { Client } from "../daemon/client";
import { explain } from "../daemon/errors";
import { isOrgFile } from "../org/files";
import { ask, confirm, pick, warn } from "../views/messages";
import { cost } from "../words/format";

/** The team that is offered first. */
const USUAL_ORG = "solo";

/** Asks for a folder, a team and a goal. */
export async function askForSpec(cadre: Cadre, noun: "Run" | "Job"): Promise<RunSpec | undefined> {
  const client = await cadre.trustedClient();
  const project = await chooseFolder();
  const org = project && (await chooseOrg(client, cadre.home));
  const goal = org && (await ask(`${noun} on ${basename(project)}`, "What should the team do?"));
  if (!goal) return undefined;
  const environment = await (await cadre.trustedClient()).environment();
  return create(RunSpecSchema, { org, goal, project, environment });
}

/** Sends `spec`, and again if the user agrees to leave their uncommitted changes out. */
export async function submit<Reply extends { volatileKeys: VolatileKey[] }>(
  spec: RunSpec,
  send: (request: { spec: RunSpec }) => Promise<Reply>,
): Promise<Reply | undefined> {
  try {
    const reply = await send({ spec });
    mentionVolatileKeys(reply);
    return reply;
  } catch (error) {
    // The daemon's message names the flag that would get past its refusal.
    if (spec.allowDirty || !explain(error).includes("--allow-dirty")) throw error;
    const detail = "The run would not see them. It never touches your checkout.";
    const go = await confirm("This folder has uncommitted changes.", detail, "Use the Last Commit");
    return go && submit({ ...spec, allowDirty: true }, send);
  }
}

export function mentionVolatileKeys({ volatileKeys }: { volatileKeys: VolatileKey[] }): void {
  if (volatileKeys.length === 0) return;
  const variables = volatileKeys.map(({ variable }) => variable).join(", ");
  void warn(`Cadre holds ${variables} in memory only. After a reboot the run waits to be resumed.`);
}

async function chooseFolder(): Promise<string | undefined> {
  const folders = workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder in a git repository first.");
  return (folders.length > 1 ? await window.showWorkspaceFolderPick() : folders[0])?.uri.fsPath;
}

async function chooseOrg(client: Client, home: string): Promise<OrgRef | undefined> {
  const { orgs } = await client.orgs.listOrgs({});
  orgs.sort((a, b) => Number(b.name === USUAL_ORG) - Number(a.name === USUAL_ORG));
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
