import { Code, ConnectError } from "@connectrpc/connect";

/** How a call ends when its connection breaks. */
const BROKEN = [Code.Aborted, Code.Canceled, Code.Internal, Code.Unknown];

export function hasCode(error: unknown, code: Code): boolean {
  return error instanceof ConnectError && error.code === code;
}

/** Whether the daemon is away, so that the same call may work once it is back. */
export function isDisconnection(error: unknown): boolean {
  if (!(error instanceof ConnectError)) return false;
  return error.code === Code.Unavailable || (BROKEN.includes(error.code) && !isFromDaemon(error));
}

/** Whether someone told the daemon to stop, so that it must not be started unasked. */
export function wasStopped(error: unknown): boolean {
  return error instanceof ConnectError && error.metadata.has("cadre-stopping");
}

/** Words fit to show a user. */
export function explain(error: unknown): string {
  if (!(error instanceof ConnectError)) {
    return error instanceof Error ? error.message : String(error);
  }
  return isDisconnection(error) && !isFromDaemon(error)
    ? "Lost the connection to cadred; `cadrectl daemon logs` may say why."
    : error.rawMessage;
}

function isFromDaemon(error: ConnectError): boolean {
  return error.metadata.has("grpc-status");
}
