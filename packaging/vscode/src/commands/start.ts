import { ExecPolicy, Verdict, type Run, type RunSpec } from "../api";
import type { Cadre } from "../cadre";
import type { Client } from "../daemon/client";
import { confirm } from "../views/messages";
import { particulars, verdict } from "../words/forecast";
import { askForSpec, submit } from "./spec";

const WITH_CHECKS = "Start and Allow Checks";
const DEMO = "Try the Scripted Model";

/** Asks for a team and a goal, shows the forecast, and starts the run if the user still wants it. */
export async function start(cadre: Cadre): Promise<Run | undefined> {
  const spec = await askForSpec(cadre, "Run");
  if (!spec || !(await agreeToForecast(await cadre.trustedClient(), spec))) return undefined;
  return (await submit(spec, (await cadre.trustedClient()).runs.startRun))?.run;
}

/** Completes `spec` with what the user chooses. */
async function agreeToForecast(client: Client, spec: RunSpec): Promise<boolean> {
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
