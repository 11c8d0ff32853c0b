import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { defined } from "../../src/core/errors.ts";
import { systemRuntime } from "../../src/core/runtime.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import type { ChainReader } from "../../src/rpc/reader.ts";
import { gradeBy, type Route, watchRequests } from "./routes.ts";

export interface Job {
  route: Route;
  url: string;
  /** Forces garbage collections, so the times mean nothing. */
  weighsHeap?: boolean;
}

export type Measurement = Awaited<ReturnType<typeof gradeOverHttp>>;

export function openReader(url: string): ChainReader {
  return openLocalReader({ chainId: BASE, urls: [url], runtime: systemRuntime });
}

export async function gradeOverHttp({ route, url, weighsHeap }: Job) {
  const heap = { liveBytes: 0 };
  const reader = weighsHeap ? weighHeap(openReader(url), heap) : openReader(url);
  const [startedMs, cpuBefore] = [performance.now(), process.cpuUsage()];
  const graded = await gradeBy(route, reader);
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    ...graded,
    seconds: (performance.now() - startedMs) / 1000,
    cpuSeconds: (user + system) / 1e6,
    peakBytes: 1024 * process.resourceUsage().maxRSS,
    liveBytes: heap.liveBytes,
  };
}

export async function gradeInNewProcess(job: Job): Promise<Measurement> {
  const script = join(import.meta.dirname, "grading-process.ts");
  const args = ["--expose-gc", script, JSON.stringify(job)];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout) as Measurement;
}

const BLOCKS_BETWEEN_WEIGHINGS = 7;

/**
 * Weighs what is reachable while a reply of whole blocks is parsed, which is when most is: the
 * whole heap, and the buffers and strings that have been put outside it since the start.
 */
function weighHeap(reader: ChainReader, heap: { liveBytes: number }): ChainReader {
  const collect = defined(globalThis.gc, "--expose-gc");
  function weigh() {
    // The first collection only marks buffers to be freed.
    collect();
    collect();
    return process.memoryUsage();
  }
  const externalAtStart = weigh().external;
  let blocks = 0;
  return watchRequests(reader, (requests) =>
    requests.map((request) => ({
      ...request,
      parse(result) {
        const isWholeBlock = request.method === "eth_getBlockByNumber" && request.params[1];
        if (isWholeBlock && blocks++ % BLOCKS_BETWEEN_WEIGHINGS === 0) {
          const { heapUsed, external } = weigh();
          const liveBytes = heapUsed + Math.max(0, external - externalAtStart);
          heap.liveBytes = Math.max(heap.liveBytes, liveBytes);
        }
        return request.parse(result);
      },
    })),
  );
}
