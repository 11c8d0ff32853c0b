// One dataset of SQD's portal, as a `fetch` handler with switches for faults. It needs nothing of Node.
import * as z from "zod";
import { defined } from "../../src/core/errors.ts";
import type { Hex } from "../../src/core/hash.ts";
import {
  type PortalBlock,
  type PortalLine,
  type PortalLog,
  type PortalQuery,
  type PortalTransaction,
  portalQuerySchema,
  queryBlocks,
} from "./portal-query.ts";

export interface BlockSource {
  /** The number of the newest finalized block. */
  readHead(): number | Promise<number>;
  /** In order. Empty blocks may be left out, except `from` and `to` themselves. */
  readBlocks(from: number, to: number): PortalBlock[] | Promise<PortalBlock[]>;
}

/** They are read anew for each request. */
export interface PortalFaults {
  /** Its head is this many blocks behind the chain's. */
  lagBlocks?: number;
  /** A reply ends, with no sign, once it covers this many blocks. */
  maxBlocks?: number;
  /** A reply ends, with no sign, after this many lines. */
  maxLines?: number;
  /** The next `requests` requests are refused. A 503 need not carry `Retry-After`. */
  overload?: { requests: number; status?: 529 | 429 | 503; retryAfterSeconds?: number };
  /** Rows that the chain does not have. They are served where they match a filter. */
  invented?: { blockNumber: number; transactions?: PortalTransaction[]; logs?: PortalLog[] }[];
  /** These transactions and their logs are never served. */
  omitted?: Hex[];
}

export interface PortalDataset {
  /** Answers a path that ends in `/finalized-stream` or `/finalized-head`. */
  fetch(request: Request): Promise<Response>;
  faults: PortalFaults;
  /** Requests so far, the refused ones included, and the transactions and logs served. */
  counts: { requests: number; rows: number };
}

const MAX_QUERY_BYTES = 256 * 1024;

export function createPortalDataset(source: BlockSource): PortalDataset {
  const dataset: PortalDataset = {
    faults: {},
    counts: { requests: 0, rows: 0 },
    async fetch(request) {
      dataset.counts.requests++;
      const { overload } = dataset.faults;
      if (overload && overload.requests > 0) {
        overload.requests--;
        return refuseAsOverloaded(overload);
      }
      const route = `${request.method} ${new URL(request.url).pathname.split("/").at(-1)}`;
      if (route === "GET finalized-head") return Response.json(await readHead());
      if (route === "POST finalized-stream") return stream(await request.arrayBuffer());
      return refuse(404, "invalid_request_error", "not_found", "No such route");
    },
  };

  async function readHead(): Promise<{ number: number; hash: Hex }> {
    const number = Math.max(0, (await source.readHead()) - (dataset.faults.lagBlocks ?? 0));
    const [block] = await source.readBlocks(number, number);
    return { number, hash: defined(block, `block ${number}`).header.hash };
  }

  async function stream(body: ArrayBuffer): Promise<Response> {
    const query = parseQuery(body);
    if (typeof query === "string") {
      return refuse(400, "invalid_request_error", "malformed_request", query);
    }
    const head = await readHead();
    const headers = {
      "x-sqd-head-number": String(head.number),
      "x-sqd-finalized-head-number": String(head.number),
      "x-sqd-finalized-head-hash": head.hash,
    };
    const { fromBlock, toBlock = head.number } = query;
    if (fromBlock > head.number) return new Response(null, { status: 204, headers });

    const { maxBlocks = Number.POSITIVE_INFINITY, maxLines } = dataset.faults;
    const lastBlock = Math.min(toBlock, head.number, fromBlock + maxBlocks - 1);
    const lines = queryBlocks(query, await readWithFaults(fromBlock, lastBlock)).slice(0, maxLines);
    for (const line of lines) dataset.counts.rows += countRows(line);
    return new Response(lines.map((line) => `${JSON.stringify(line)}\n`).join(""), {
      headers: { ...headers, "content-type": "application/jsonl" },
    });
  }

  async function readWithFaults(from: number, to: number): Promise<PortalBlock[]> {
    const { invented = [], omitted = [] } = dataset.faults;
    const blocks = await source.readBlocks(from, to);
    if (invented.length + omitted.length === 0) return blocks;

    const byNumber = new Map(blocks.map((block) => [block.header.number, block]));
    for (const { blockNumber, transactions = [], logs = [] } of invented) {
      if (blockNumber < from || blockNumber > to) continue;
      const block =
        byNumber.get(blockNumber) ??
        defined((await source.readBlocks(blockNumber, blockNumber))[0]);
      byNumber.set(blockNumber, {
        header: block.header,
        transactions: [...block.transactions, ...transactions],
        logs: [...block.logs, ...logs],
      });
    }
    return [...byNumber.values()]
      .sort((a, b) => a.header.number - b.header.number)
      .map(({ header, transactions, logs }) => ({
        header,
        transactions: transactions.filter(({ hash }) => !omitted.includes(hash)),
        logs: logs.filter(({ transactionHash }) => !omitted.includes(transactionHash)),
      }));
  }

  return dataset;
}

/** The query, or what is wrong with it. */
function parseQuery(body: ArrayBuffer): PortalQuery | string {
  if (body.byteLength > MAX_QUERY_BYTES) return `A query may have ${MAX_QUERY_BYTES} bytes at most`;
  try {
    const parsed = portalQuerySchema.safeParse(JSON.parse(new TextDecoder().decode(body)));
    return parsed.success ? parsed.data : z.prettifyError(parsed.error);
  } catch {
    return "The query is not JSON";
  }
}

function countRows({ transactions = [], logs = [] }: PortalLine): number {
  return transactions.length + logs.length;
}

function refuseAsOverloaded(overload: NonNullable<PortalFaults["overload"]>): Response {
  const { status = 529, retryAfterSeconds } = overload;
  if (status === 503 && retryAfterSeconds === undefined) {
    return refuse(status, "availability_error", "no_workers", "No worker has this data now");
  }
  const reply = refuse(status, "rate_limit_error", "overloaded", "Too busy. Try again later");
  reply.headers.set("retry-after", String(retryAfterSeconds ?? 1));
  return reply;
}

function refuse(status: number, type: string, code: string, message: string): Response {
  return Response.json({ error: { type, code, message } }, { status });
}
