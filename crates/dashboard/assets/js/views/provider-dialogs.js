import { at, get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { toast } from "../parts/basics.js";
import { dialog, field } from "../parts/forms.js";

const KEY_HINT = "It goes to the system's keychain, and is never shown again.";

const keyInput = () => h("input", { type: "password", autocomplete: "off" });

/** @param {string} done @param {{ warning: string }} reply */
function report(done, { warning }) {
  toast(`${done} ${warning}`, warning ? "warn" : "good");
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
      field("Name", id),
    );
    read = () => ({
      id: id.value.trim(),
      key: key.value.trim(),
      base_url: address.value,
      params: Object.fromEntries(params.map(({ name, input }) => [name, input.value])),
    });
  }
  choice.addEventListener("change", ask);
  ask();
  dialog("Add a provider", [field("Provider", choice), details], "Test and add", async () => {
    report("Added.", await send("POST", "/providers", { preset: choice.value, test: true, ...read() }));
  });
}

/** @param {string} id */
export function replaceKey(id) {
  const key = keyInput();
  dialog(`Set the key of ${id}`, field("Key", key, KEY_HINT), "Save key", async () => {
    report("The key is set.", await send("PUT", at`/providers/${id}/key`, { key: key.value.trim() }));
  });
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
