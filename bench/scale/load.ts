import { Agent, request } from "node:http";
import { finished } from "node:stream/promises";

const CONNECTIONS = 8;

export interface LoadRequest {
  url: string;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: Uint8Array;
}

/** Sends every request on a few kept-alive connections. Any reply but a success stops the bench. */
export async function sendAll(requests: IteratorObject<LoadRequest>) {
  const agent = new Agent({ keepAlive: true });
  const startedMs = performance.now();
  let replies = 0;
  async function keepSending() {
    for (const each of requests) {
      await send(agent, each);
      replies += 1;
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  agent.destroy();
  return { replies, seconds: (performance.now() - startedMs) / 1000 };
}

export function* repeatFor(milliseconds: number, url: string): Generator<LoadRequest> {
  const endsAtMs = performance.now() + milliseconds;
  while (performance.now() < endsAtMs) yield { url };
}

function send(agent: Agent, { url, headers, body }: LoadRequest): Promise<void> {
  return new Promise((resolve, reject) => {
    request(url, { agent, headers, method: body ? "POST" : "GET" }, (reply) => {
      if ((reply.statusCode ?? 0) < 300) resolve(finished(reply.resume()));
      else reject(new Error(`${url} answered ${reply.statusCode}`));
    })
      .on("error", reject)
      .end(body);
  });
}

type Load = () => IteratorObject<LoadRequest>;

/** Replies a second under each load. They take turns, so that a busy moment costs all alike. */
export async function compareRates<Name extends string>(rounds: number, loads: Record<Name, Load>) {
  const totals = Object.entries<Load>(loads).map(([name, load]) => ({
    name,
    load,
    replies: 0,
    seconds: 0,
  }));
  for (let round = 0; round < rounds; round++) {
    for (const total of totals) {
      const { replies, seconds } = await sendAll(total.load());
      total.replies += replies;
      total.seconds += seconds;
    }
  }
  const rates = totals.map(({ name, replies, seconds }) => [name, replies / seconds]);
  return Object.fromEntries(rates) as Record<Name, number>;
}
