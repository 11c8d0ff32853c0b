import type { RpcBlock } from "viem";
import * as z from "zod";
import { type ChainClient, readHead } from "../chain/client.ts";

type Row = Record<string, string>;

interface ExplorerReply {
  status: "0" | "1";
  message: string;
  result: Row[] | string;
}

const MAX_RESULT_WINDOW = 10_000;

const querySchema = z
  .object({
    module: z.literal("account"),
    action: z.literal("txlist"),
    address: z.string().toLowerCase(),
    startblock: z.coerce.number().default(0),
    endblock: z.coerce.number().default(Number.MAX_SAFE_INTEGER),
    page: z.coerce.number().min(1).default(1),
    offset: z.coerce.number().min(1).default(MAX_RESULT_WINDOW),
    sort: z.enum(["asc", "desc"]).default("asc"),
  })
  .refine(({ page, offset }) => page * offset <= MAX_RESULT_WINDOW, "Result window is too large");

/** Etherscan's `txlist`: decimal strings, incoming transactions mixed in, refusals with HTTP 200. */
export function createExplorer(chain: ChainClient) {
  const rowsByBlock: Row[][] = [];

  async function readAllRows(): Promise<Row[]> {
    const head = await readHead(chain);
    for (let number = rowsByBlock.length; number <= head.number; number++) {
      rowsByBlock[number] = await readRows(chain, number);
    }
    return rowsByBlock.flat();
  }

  return async (query: unknown): Promise<ExplorerReply> => {
    const parsed = querySchema.safeParse(query);
    if (!parsed.success)
      return { status: "0", message: "NOTOK", result: z.prettifyError(parsed.error) };

    const { address, startblock, endblock, page, offset, sort } = parsed.data;
    const rows = (await readAllRows())
      .filter(({ from, to }) => from === address || to === address)
      .filter(
        (row) => Number(row.blockNumber) >= startblock && Number(row.blockNumber) <= endblock,
      );
    const result = (sort === "asc" ? rows : rows.reverse()).slice(
      (page - 1) * offset,
      page * offset,
    );
    if (result.length === 0) return { status: "0", message: "No transactions found", result };
    return { status: "1", message: "OK", result };
  };
}

async function readRows(chain: ChainClient, number: number): Promise<Row[]> {
  const block = await chain.rpc<RpcBlock<"latest", true>>("eth_getBlockByNumber", [
    BigInt(number),
    true,
  ]);
  const decimal = (quantity: string) => BigInt(quantity).toString();
  return block.transactions.map((transaction) => ({
    blockNumber: decimal(block.number),
    blockHash: block.hash,
    timeStamp: decimal(block.timestamp),
    hash: transaction.hash,
    nonce: decimal(transaction.nonce),
    transactionIndex: decimal(transaction.transactionIndex),
    from: transaction.from,
    to: transaction.to ?? "",
    value: decimal(transaction.value),
    input: transaction.input,
  }));
}
