import { inPageTerms } from "../advice.js";
import { at, get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { toast } from "../parts/basics.js";
import { dialog } from "../parts/dialog.js";
import { field, option } from "../parts/forms.js";

const KEY_HINT =
  "It is never shown again. The system's keychain keeps it; with none, it lasts until the daemon stops.";

const keyInput = () => h("input", { type: "password", autocomplete: "off" });
const untested = () => option("Save without testing", "For when the provider is away, or has no quota left.");

/** @param {string} done @param {{ warning: string }} reply */
function report(done, { warning }) {
  toast(`${done} ${inPageTerms(warning)}`, warning ? "warn" : "good");
}

export async function addProvider() {
  /** @type {{ presets: Api.Preset[] }} */
  const { presets } = await get("/presets");
  const choice = h(
    "select",
    {},
    presets.map(({ id, label, free }) => h("option", { value: id }, free ? label : `${label} (paid)`)),
  );
  const details = h("div", "stack");
  let read = () => ({});

  function ask() {
    const preset = presets[choice.selectedIndex];
    if (!preset) return;
    const [key, id] = [keyInput(), h("input", { value: preset.id, required: true })];
    const address = h("input", { type: "url", placeholder: preset.base_url, required: !preset.base_url });
    const models = h("input", { placeholder: "Those that it lists", spellcheck: "false" });
    const params = preset.params.map((name) => ({ name, input: h("input", { required: true }) }));
    const signup = preset.signup.startsWith("https://") && [
      " ",
      h("a", { href: preset.signup, target: "_blank", rel: "noreferrer" }, "Get a key"),
    ];
    fill(
      details,
      preset.note && h("p", "muted", preset.note),
      !preset.local && field("Key", key, [KEY_HINT, signup]),
      params.map(({ name, input }) => field(name, input)),
      (preset.local || !preset.base_url) && field("Base URL", address),
      (preset.local || !preset.base_url) && field("Models", models, "Optional. Part several with commas."),
      field("Name", id),
    );
    read = () => ({
      id: id.value.trim(),
      key: key.value.trim(),
      base_url: address.value,
      models: models.value.split(/[\s,]+/).filter(Boolean),
      params: Object.fromEntries(params.map(({ name, input }) => [name, input.value])),
    });
  }
  choice.addEventListener("change", ask);
  ask();
  const skip = untested();
  /** @type {object} */
  let provider;
  async function prepare() {
    provider = { preset: choice.value, ...read() };
    if (!skip.box.checked) await send("POST", "/providers", { ...provider, test: true, dry_run: true });
  }
  const save = async () => report("Added.", await send("POST", "/providers", provider));
  dialog("Add a provider", [field("Provider", choice), details, skip.element], "Test and add", save, {
    prepare,
  });
}

/** @param {string} id */
export function replaceKey(id) {
  const [input, skip] = [keyInput(), untested()];
  input.required = true;
  let key = "";
  async function prepare() {
    key = input.value.trim();
    if (skip.box.checked) return;
    const { ok, detail } = await testKey(id, key);
    if (!ok) throw new Error(`${detail}\nNothing was changed, so any key that it had stays.`);
  }
  const save = async () => report("The key is set.", await send("PUT", at`/providers/${id}/key`, { key }));
  dialog(`Set the key of ${id}`, [field("Key", input, KEY_HINT), skip.element], "Test and save", save, {
    prepare,
  });
}

/** @param {string} id @param {string} [key] one to try instead of its own */
export async function testKey(id, key) {
  /** @type {{ ok: boolean, detail: string }} */
  const { ok, detail } = await send("POST", at`/providers/${id}/test`, { key });
  return { ok, detail: inPageTerms(detail) };
}

/** @param {string} id */
export function removeProvider(id) {
  dialog(
    `Remove ${id}?`,
    h("p", "muted", "Its key is deleted from the keychain too."),
    "Remove",
    async () => {
      report(`Removed ${id}.`, await send("DELETE", at`/providers/${id}`));
    },
  );
}
