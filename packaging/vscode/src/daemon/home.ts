import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder that a daemon serves: the setting, else `CADRE_HOME`, else `~/.cadre`. */
export function findHome(setting: string, env = process.env): string {
  return resolve(expandTilde(setting || env.CADRE_HOME || "~/.cadre"));
}

export function expandTilde(path: string): string {
  return /^~($|[\\/])/.test(path) ? join(homedir(), path.slice(1)) : path;
}
