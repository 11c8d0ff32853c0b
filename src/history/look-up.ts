import type { Hex } from "../core/hash.ts";
import { isRecord } from "../core/is-record.ts";
import type { BlockRef, RpcRequest } from "../rpc/reader.ts";
import { blockHeader, parseInteger, parseRecord } from "../rpc/requests.ts";
import { growingParts } from "./growing-parts.ts";
import type { NonceUse, Sighting } from "./knowledge.ts";
import { isFromBlock, parseOutcome, parseReceiptOf } from "./parse-receipt.ts";
import { isSentBy, optional, parseHash, parseSighting } from "./parse-transaction.ts";
import { learn, type Search } from "./search.ts";

/** Answered by a transaction, its hash, or null. */
export type Query = Pick<RpcRequest<unknown>, "method" | "params">;

export const byHash = (hash: Hex): Query => ({
  method: "eth_getTransactionByHash",
  params: [hash],
});

/** A transaction of the wallet's, whose time may not be known yet. */
interface Lead extends Omit<NonceUse, "block"> {
  sent: Sighting;
  block: Omit<BlockRef, "timestamp">;
  timestamp: number | null;
}

/**
 * Learns the wallet's transactions among the answers. Newer nodes put the block's time on a
 * transaction, or on its receipt's logs. A header is read only where neither has it.
 */
export async function lookUp(search: Search, queries: readonly Query[]): Promise<void> {
  const { reader } = search;
  for (const part of growingParts(queries)) {
    const hashes: Hex[] = [];
    const undated: Lead[] = [];
    function hear(answer: Lead | Hex | null): void {
      if (typeof answer === "string") hashes.push(answer);
      else if (answer?.timestamp === null) undated.push(answer);
      else if (answer) learnLead(search, answer, answer.timestamp);
    }
    const ask = (query: Query) => transactionOf(search, query);
    await reader.readAll(part.map(ask), hear);
    await reader.readAll(hashes.map(byHash).map(ask), hear);
    await reader.readAll(
      undated.splice(0).map((lead) => receiptOf(search, lead)),
      hear,
    );
    await dateByHeaders(search, undated);
  }
}

function transactionOf(search: Search, query: Query): RpcRequest<Lead | Hex | null> {
  return { ...query, parse: (result) => parseAnswer(result, search), onUnsupported: () => null };
}

function parseAnswer(result: unknown, search: Search): Lead | Hex | null {
  const { wallet, pinned } = search;
  if (result === null) return null;
  if (typeof result === "string") return parseHash(result);
  const transaction = parseRecord(result);
  const number = optional(transaction.blockNumber, parseInteger);
  if (number === null || number > pinned.number || !isSentBy(transaction, wallet)) return null;
  const sent = parseSighting(transaction, parseInteger(transaction.transactionIndex));
  // Only its place in a block tells a deposit's nonce for sure.
  if (sent.isDeposit) return null;
  return {
    nonce: parseInteger(transaction.nonce),
    sent,
    block: { number, hash: parseHash(transaction.blockHash) },
    timestamp: statedTime(transaction, search),
  };
}

function receiptOf(search: Search, lead: Lead): RpcRequest<Lead | null> {
  return {
    method: "eth_getTransactionReceipt",
    params: [lead.sent.hash],
    parse(result) {
      const receipt = parseReceiptOf(result, lead.sent);
      if (!isFromBlock(receipt, lead.block)) return null;
      const outcome = parseOutcome(receipt, search.wallet, lead.sent);
      const log: unknown = Array.isArray(receipt.logs) ? receipt.logs[0] : undefined;
      return { ...lead, outcome, timestamp: isRecord(log) ? statedTime(log, search) : null };
    },
  };
}

/** The field is not standard, so a zero, another unit or any other odd value counts as absent. */
function statedTime({ blockTimestamp }: Record<string, unknown>, { frame, pinned }: Search) {
  const seconds = typeof blockTimestamp === "string" ? Number(blockTimestamp) : Number.NaN;
  const isInWindow = seconds >= frame.from.timestamp && seconds <= pinned.timestamp;
  return isInWindow && Number.isInteger(seconds) ? seconds : null;
}

async function dateByHeaders(search: Search, leads: readonly Lead[]): Promise<void> {
  const numbers = new Set(leads.map((lead) => lead.block.number));
  await search.reader.readAll([...numbers].map(blockHeader), ({ hash, timestamp }) => {
    for (const lead of leads) if (lead.block.hash === hash) learnLead(search, lead, timestamp);
  });
}

function learnLead(search: Search, { timestamp: _, block, ...use }: Lead, timestamp: number): void {
  learn(search, { ...use, block: { ...block, timestamp } });
}
