import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Reply {
  content: string;
  call?: [tool: string, input: object];
}

/** A model provider on loopback that gives the replies it is handed, in order, then those of `rule`. */
export class Provider {
  readonly requests: string[] = [];
  private readonly replies: (Reply | Promise<Reply>)[] = [];
  private held = Promise.resolve();
  private readonly server = createServer((request, response) => {
    void text(request).then(async (body) => {
      this.requests.push(body);
      await this.held;
      const reply = (await this.replies.shift()) ?? this.rule?.(body);
      response.writeHead(reply ? 200 : 400, { "content-type": "application/json" });
      response.end(JSON.stringify(reply ? completion(reply) : { error: "the script has ended" }));
    });
  });

  release: () => void = () => undefined;

  constructor(private readonly rule?: (request: string) => Reply) {}

  /** Starts listening, and gives its entry for `config.yaml`. */
  async listen(id: string, limits: object): Promise<object> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.server.address() as AddressInfo;
    const models = [{ name: "ash", family: "ash", tier: "strong", ...limits }];
    return { id, base_url: `http://127.0.0.1:${port}/v1`, local: true, reserve_pct: 0, models };
  }

  script(...replies: (Reply | Promise<Reply>)[]): void {
    this.replies.push(...replies);
  }

  /** No call is answered until `release`. */
  hold(): void {
    this.held = new Promise((resolve) => (this.release = resolve));
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}

function completion({ content, call }: Reply): object {
  const tool = call && { name: call[0], arguments: JSON.stringify(call[1]) };
  const tool_calls = tool && [{ id: "call", type: "function", function: tool }];
  const message = { role: "assistant", content, tool_calls };
  return {
    choices: [{ message, finish_reason: call ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 900, completion_tokens: 100 },
  };
}
