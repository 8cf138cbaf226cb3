// Settles whether code may run while someone is here to ask, since the job goes on without them.

import { send } from "../../api.js";
import { h } from "../../dom.js";
import { button } from "../../parts/basics.js";
import { dialog } from "../../parts/dialog.js";

/** @param {Api.Job} job @param {(job: Api.Job) => Promise<void>} submit is given it with the answer */
export async function withPermission(job, submit) {
  /** @type {{ prompt: string | null, needs_no_sandbox: boolean }} */
  const { prompt, needs_no_sandbox } = await send("POST", "/permission", job);
  if (!prompt) return submit(job);
  const allowed = { ...job, allow_exec: true, no_sandbox: job.no_sandbox || needs_no_sandbox };
  dialog("Before you leave", h("p", "words", prompt), "Allow", () => submit(allowed), {
    other: button("Ask me when it begins", () => submit(job)),
  });
}
