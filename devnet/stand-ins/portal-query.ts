// The query language of SQD's portal, for logs and transactions, as a pure function of blocks.
import * as z from "zod";
import type { Hex } from "../../src/core/hash.ts";

interface PortalHeader {
  number: number;
  hash: Hex;
  parentHash: Hex;
  /** In seconds. */
  timestamp: number;
}

/** Hex is in lower case, here and in logs. */
export interface PortalTransaction {
  transactionIndex: number;
  hash: Hex;
  from: Hex;
  to: Hex | null;
  nonce: number;
  value: Hex;
  input: Hex;
  status: 0 | 1;
}

export interface PortalLog {
  /** Counted within the block. */
  logIndex: number;
  transactionIndex: number;
  transactionHash: Hex;
  address: Hex;
  topics: Hex[];
  data: Hex;
}

export interface PortalBlock {
  header: PortalHeader;
  transactions: PortalTransaction[];
  logs: PortalLog[];
}

/** One line of a reply. It has only the fields that were asked for, and no empty list. */
export interface PortalLine {
  header: Partial<PortalHeader>;
  transactions?: Partial<PortalTransaction & { sighash: string }>[];
  logs?: Partial<PortalLog>[];
}

const MAX_FILTERS = 100;

/** A missing list matches anything, and an empty one nothing. */
const anyOf = z
  .array(z.string().toLowerCase())
  .transform((values) => new Set(values))
  .optional();
const flag = z.boolean().optional();
const count = z.int().min(0);

function selectionOf<const Name extends string>(names: readonly [Name, ...Name[]]) {
  return z.partialRecord(z.enum(names), z.boolean()).default({});
}

const logFilterSchema = z.strictObject({
  address: anyOf,
  topic0: anyOf,
  topic1: anyOf,
  topic2: anyOf,
  topic3: anyOf,
  transaction: flag,
  transactionLogs: flag,
});

const transactionFilterSchema = z.strictObject({
  from: anyOf,
  to: anyOf,
  sighash: anyOf,
  firstNonce: count.optional(),
  lastNonce: count.optional(),
  logs: flag,
});

export const PORTAL_FIELDS = {
  block: ["number", "hash", "parentHash", "timestamp"],
  transaction: [
    "transactionIndex",
    "hash",
    "from",
    "to",
    "nonce",
    "value",
    "input",
    "sighash",
    "status",
  ],
  log: ["logIndex", "transactionIndex", "transactionHash", "address", "topics", "data"],
} as const;

/** The real portal also refuses unknown fields. It knows more: traces, state and gas. */
export const portalQuerySchema = z
  .strictObject({
    type: z.literal("evm"),
    fromBlock: count.default(0),
    toBlock: count.optional(),
    includeAllBlocks: flag,
    fields: z
      .strictObject({
        block: selectionOf(PORTAL_FIELDS.block),
        transaction: selectionOf(PORTAL_FIELDS.transaction),
        log: selectionOf(PORTAL_FIELDS.log),
      })
      .prefault({}),
    logs: z.array(logFilterSchema).default([]),
    transactions: z.array(transactionFilterSchema).default([]),
  })
  .refine(({ fromBlock, toBlock = fromBlock }) => fromBlock <= toBlock, "toBlock is too low")
  .refine(
    ({ logs, transactions }) => logs.length + transactions.length <= MAX_FILTERS,
    `A query may have at most ${MAX_FILTERS} filters`,
  );

export type PortalQuery = z.output<typeof portalQuerySchema>;

/**
 * The reply's lines for these blocks, which are in order and begin and end where the reply does.
 * Blocks with nothing in them may be missing between. The first and the last always get a line.
 */
export function queryBlocks(query: PortalQuery, blocks: readonly PortalBlock[]): PortalLine[] {
  const { fields, includeAllBlocks } = query;
  return blocks.flatMap((block, index) => {
    const { transactions, logs } = findMatches(query, block);
    const isEdge = index === 0 || index === blocks.length - 1;
    if (transactions.length + logs.length === 0 && !isEdge && !includeAllBlocks) return [];

    const line: PortalLine = { header: select(block.header, fields.block) };
    if (transactions.length > 0) {
      line.transactions = transactions.map((one) =>
        select({ ...one, sighash: sighashOf(one) }, fields.transaction),
      );
    }
    if (logs.length > 0) line.logs = logs.map((log) => select(log, fields.log));
    return [line];
  });
}

function findMatches(query: PortalQuery, block: PortalBlock) {
  const logs = new Set<PortalLog>();
  const transactionIndexes = new Set<number>();
  const indexesWithAllLogs = new Set<number>();

  for (const filter of query.logs) {
    for (const log of block.logs) {
      if (!matchesLog(filter, log)) continue;
      logs.add(log);
      if (filter.transaction) transactionIndexes.add(log.transactionIndex);
      if (filter.transactionLogs) indexesWithAllLogs.add(log.transactionIndex);
    }
  }
  for (const filter of query.transactions) {
    for (const transaction of block.transactions) {
      if (!matchesTransaction(filter, transaction)) continue;
      transactionIndexes.add(transaction.transactionIndex);
      if (filter.logs) indexesWithAllLogs.add(transaction.transactionIndex);
    }
  }
  return {
    transactions: block.transactions.filter((one) => transactionIndexes.has(one.transactionIndex)),
    logs: block.logs.filter((log) => logs.has(log) || indexesWithAllLogs.has(log.transactionIndex)),
  };
}

function matchesLog(filter: PortalQuery["logs"][number], { address, topics }: PortalLog): boolean {
  return (
    allows(filter.address, address) &&
    allows(filter.topic0, topics[0]) &&
    allows(filter.topic1, topics[1]) &&
    allows(filter.topic2, topics[2]) &&
    allows(filter.topic3, topics[3])
  );
}

function matchesTransaction(
  filter: PortalQuery["transactions"][number],
  transaction: PortalTransaction,
): boolean {
  const { from, to, nonce } = transaction;
  return (
    allows(filter.from, from) &&
    allows(filter.to, to) &&
    allows(filter.sighash, sighashOf(transaction)) &&
    nonce >= (filter.firstNonce ?? 0) &&
    nonce <= (filter.lastNonce ?? nonce)
  );
}

function allows(values: Set<string> | undefined, value: string | null | undefined): boolean {
  return values === undefined || (typeof value === "string" && values.has(value));
}

function sighashOf({ input }: PortalTransaction): string {
  return input.slice(0, 10);
}

function select<Row extends object>(
  row: Row,
  selection: { [Name in keyof Row]?: boolean },
): Partial<Row> {
  const entries = Object.entries(row).filter(([name]) => selection[name as keyof Row]);
  return Object.fromEntries(entries) as Partial<Row>;
}
