import { chunk } from "../../core/chunk.ts";
import { defined, UnavailableError } from "../../core/errors.ts";
import type { Runtime } from "../../core/runtime.ts";
import { type Endpoint, endpointSchema } from "./endpoint.ts";
import type { ChainReader, RpcRequest } from "./reader.ts";
import { parseList, parseRecord } from "./values.ts";

export interface LocalReaderOptions {
  chainId: number;
  urls: readonly string[];
  runtime: Runtime;
  maxCalls?: number;
  maxMs?: number;
}

/** A reader that keeps its endpoints' limits in memory, for the CLI and for tests. */
export function openLocalReader({ chainId, urls, runtime }: LocalReaderOptions): ChainReader {
  return openReader(
    chainId,
    urls.map((url) => endpointSchema.parse(url)),
    runtime,
  );
}

export function openReader(
  chainId: number,
  endpoints: readonly Endpoint[],
  runtime: Runtime,
): ChainReader {
  const cost = { calls: 0, httpRequests: 0, bytes: 0 };
  async function send<T>(batch: RpcRequest<T>[]): Promise<T[]> {
    const { url, headers } = defined(endpoints[0]);
    const body = batch.map(({ method, params }, id) => ({ jsonrpc: "2.0", id, method, params }));
    const text = await (
      await runtime.fetch(url, { method: "POST", headers, body: JSON.stringify(body) })
    ).text();
    cost.calls += batch.length;
    cost.httpRequests += 1;
    cost.bytes += text.length;
    const replies = parseList(JSON.parse(text)).map(parseRecord);
    return batch.map((request, id) => {
      const reply = defined(replies.find((entry) => entry.id === id));
      if (!reply.error) return request.parse(reply.result);
      const error = JSON.stringify(reply.error);
      if (request.onRevert && /revert|gas/i.test(error)) return request.onRevert(undefined);
      if (request.onUnsupported) return request.onUnsupported();
      throw new Error(error);
    });
  }
  const reader: ChainReader = {
    chainId,
    cost: () => ({ ...cost }),
    read: async (request) =>
      defined((await reader.readAll([request])).map((value) => ({ value }))[0]).value,
    async readAll<T>(
      requests: readonly RpcRequest<T>[],
      onAnswer?: (answer: T, index: number) => void,
    ) {
      const answers: T[] = [];
      for (const batch of chunk(requests, 50)) {
        const part = await send(batch).catch((error) => {
          throw new UnavailableError(`rpc:${chainId}`, String(error));
        });
        for (const answer of part) {
          answers.push(answer);
          onAnswer?.(answer, answers.length - 1);
        }
      }
      return answers;
    },
  };
  return reader;
}
