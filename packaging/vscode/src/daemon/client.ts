import { create } from "@bufbuild/protobuf";
import { createClient, type Client as Service } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { version as OUR_VERSION } from "../../package.json";
import { ApprovalService, DaemonService, OrgService, QuotaService, RunService } from "../api";
import { EnvironmentSchema, QueueService, type Environment } from "../api";
import { isDisconnection } from "./errors";
import { dial } from "./socket";

/** For a list that has to be whole. */
export const NO_LIMIT = 2 ** 32 - 1;
const PROTOCOL = 1;
const GREETING_TIMEOUT_MS = 20_000;
/** HTTP/2 needs an authority. Nothing is resolved: the connection is the home's socket. */
const AUTHORITY = "http://localhost";

/** A connection to one home's daemon. */
export class Client {
  readonly approvals: Service<typeof ApprovalService>;
  readonly daemon: Service<typeof DaemonService>;
  readonly orgs: Service<typeof OrgService>;
  readonly queue: Service<typeof QueueService>;
  readonly quota: Service<typeof QuotaService>;
  readonly runs: Service<typeof RunService>;
  private readonly session: Http2SessionManager;

  private constructor(home: string) {
    this.session = new Http2SessionManager(AUTHORITY, {}, { createConnection: () => dial(home) });
    const transport = createGrpcTransport({ baseUrl: AUTHORITY, sessionManager: this.session });
    this.approvals = createClient(ApprovalService, transport);
    this.daemon = createClient(DaemonService, transport);
    this.orgs = createClient(OrgService, transport);
    this.queue = createClient(QueueService, transport);
    this.quota = createClient(QuotaService, transport);
    this.runs = createClient(RunService, transport);
  }

  /** Gives nothing if no daemon listens, and refuses one that is older than this extension. */
  static async connect(home: string): Promise<Client | undefined> {
    const client = new Client(home);
    try {
      checkVersion(await client.daemon.getVersion({}, { timeoutMs: GREETING_TIMEOUT_MS }));
      return client;
    } catch (error) {
      client.close();
      if (isDisconnection(error)) return undefined;
      throw error;
    }
  }

  /** The variables that the daemon wants: toolchains and keys. No other value leaves the editor. */
  async environment(env = process.env): Promise<Environment> {
    const { names } = await this.daemon.selectVariables({ names: Object.keys(env) });
    const variables = Object.fromEntries(names.map((name) => [name, env[name] ?? ""]));
    return create(EnvironmentSchema, { variables });
  }

  close(): void {
    this.session.abort();
  }
}

export function checkVersion(daemon: { version: string; protocol: number }): void {
  const both = `cadred is version ${daemon.version} and this extension is ${OUR_VERSION}`;
  if (daemon.protocol > PROTOCOL) throw new Error(`${both}; upgrade the extension.`);
  const order = daemon.version.localeCompare(OUR_VERSION, "en", { numeric: true });
  if (daemon.protocol < PROTOCOL || order < 0) {
    throw new Error(`${both}; upgrade Cadre, then run \`cadrectl daemon stop\`.`);
  }
}
