// A provider on loopback whose replies the test writes.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {{ say?: string, tool?: string, with?: object }} Reply */
/** @typedef {Reply | { begin: string, rest: Promise<Reply> } | { status: number }} Line a reply, one that stalls after its first words, or a refusal */

/** Every other key is taken. */
export const WRONG_KEY = "a-wrong-key-0123";

/** @param {Record<string, (Line | Promise<Line>)[]>} script each agent's replies, in turn; under `agent: words`, to requests with those words */
export async function startModel(script) {
  /** The body of each call. @type {string[]} */
  const requests = [];
  /** The tokens of each whole reply. @type {number[]} */
  const bill = [];
  /** @param {string} body */
  function nextLine(body) {
    const asker = /"You are ([\w-]+)/.exec(body)?.[1] ?? "";
    for (const [cue, lines] of Object.entries(script)) {
      const [agent, words = ""] = cue.split(": ");
      if (agent === asker && body.includes(words) && lines.length > 0) return lines.shift();
    }
    return undefined;
  }
  const server = createServer(async (request, response) => {
    if (request.headers.authorization?.endsWith(WRONG_KEY)) return refuse(response, 401, "Invalid API key");
    if (request.method === "GET") return answer(response, { data: [{ id: "birch" }] });
    const body = await text(request);
    requests.push(body);
    const line = (await nextLine(body)) ?? { say: "Done." };
    if ("status" in line) return refuse(response, line.status, "Try again");
    if ("begin" in line) emit(response, { choices: [{ delta: { content: line.begin } }] });
    const reply = "begin" in line ? await line.rest : line;
    const call = {
      index: 0,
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
    bill.push(usage.prompt_tokens + usage.completion_tokens);
    const finish_reason = reply.tool ? "tool_calls" : "stop";
    if (!JSON.parse(body).stream) return answer(response, { choices: [{ message, finish_reason }], usage });
    emit(response, { choices: [{ delta: message, finish_reason }], usage });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}/v1`,
    requests,
    bill,
    stop: () => server.close().closeAllConnections(),
  };
}

/** @param {import("node:http").ServerResponse} response @param {object} body */
function answer(response, body) {
  response.setHeader("content-type", "application/json").end(JSON.stringify(body));
}

/** @param {import("node:http").ServerResponse} response @param {number} status @param {string} message */
function refuse(response, status, message) {
  response.statusCode = status;
  answer(response.setHeader("retry-after", "0"), { error: { message } });
}

/** @param {import("node:http").ServerResponse} response @param {object} chunk */
function emit(response, chunk) {
  if (!response.headersSent) response.setHeader("content-type", "text/event-stream");
  response.write(`data: ${JSON.stringify(chunk)}\n\n`);
}

/** A reply that the model keeps back until `release` is called. @param {Reply} reply */
export function held(reply) {
  let release = () => {};
  /** @type {Promise<Reply>} */
  const promise = new Promise((resolve) => (release = () => resolve(reply)));
  return { reply: promise, release };
}

/** @param {string} path @param {string} content */
export const writes = (path, content) => ({ tool: "write_file", with: { path, content } });

/** A reply that never gets past its first words. A draft leaves out the last. @param {string} words */
export const stalls = (words) => ({ begin: `${words} and`, rest: held({}).reply });
