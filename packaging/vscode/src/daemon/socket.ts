import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";

const SOCKET = "cadred.sock";
/** `sun_path` holds 104 bytes on macOS and 108 on Linux. */
const LONGEST_SOCKET_PATH = 103;

function pipeName(home: string): string {
  const digest = createHash("sha256").update(home.toLowerCase()).digest("hex");
  return `\\\\.\\pipe\\cadre-${digest.slice(0, 32)}`;
}

/** A path too long for a socket address is reached through a short-lived link. */
export function dial(home: string): Socket {
  if (process.platform === "win32") return connect({ path: pipeName(home) });
  const path = join(home, SOCKET);
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return connect({ path });

  const folder = mkdtempSync("/tmp/cadre-");
  symlinkSync(home, join(folder, "home"));
  const removeLink = () => rmSync(folder, { recursive: true, force: true });
  return connect({ path: join(folder, "home", SOCKET) })
    .once("connect", removeLink)
    .once("close", removeLink);
}
