// A provider on loopback whose replies the test writes.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {{ say?: string, tool?: string, with?: object }} Reply */

/** @param {Record<string, (Reply | Promise<Reply>)[]>} script each agent's replies, in turn */
export async function startModel(script) {
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.method === "GET") return void response.end(JSON.stringify({ data: [{ id: "birch" }] }));
    const body = await text(request);
    const agent = /"You are (\S+)/.exec(body)?.[1] ?? "";
    const reply = (await script[agent]?.shift()) ?? { say: "Done." };
    const call = {
      id: crypto.randomUUID(),
      type: "function",
      function: { name: reply.tool, arguments: JSON.stringify(reply.with) },
    };
    const message = {
      role: "assistant",
      content: reply.say ?? "",
      tool_calls: reply.tool ? [call] : undefined,
    };
    const usage = {
      prompt_tokens: Math.ceil(body.length / 4),
      completion_tokens: Math.ceil(JSON.stringify(message).length / 4),
    };
    response.end(
      JSON.stringify({ choices: [{ message, finish_reason: reply.tool ? "tool_calls" : "stop" }], usage }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/v1`, stop: () => server.close().closeAllConnections() };
}

/** A reply that the model keeps back until `release` is called. @param {Reply} reply */
export function held(reply) {
  let release = () => {};
  /** @type {Promise<Reply>} */
  const promise = new Promise((resolve) => (release = () => resolve(reply)));
  return { reply: promise, release };
}
