import { createSyntheticChain } from "../../../bench/rpc/synthetic-chain.ts";
import { createMemoryHistoryCache } from "../../../src/chain/history/cache.ts";
import { readHistory } from "../../../src/chain/history/read-history.ts";
import { blockHeader } from "../../../src/chain/rpc/requests.ts";
import { BudgetSpentError, UnavailableError } from "../../../src/core/errors.ts";

/**
 * A reader that calls a chain's methods directly. `tamper(method, params, result)` gives what the
 * endpoint says in place of the truth. `rounds` lists the requests of each `readAll`.
 */
export function directReader(chain, { maxCalls = Infinity, tamper = undefined } = {}) {
  const calls = [];
  const rounds = [];
  function answer({ method, params, parse, onUnsupported }) {
    if (!chain[method] && onUnsupported) return onUnsupported();
    if (calls.length >= maxCalls) throw new BudgetSpentError("The turn is over.");
    if (calls.push({ method, params }) > 50_000) throw new Error("The read does not end");
    const truth = chain[method](...params);
    const result = tamper ? tamper(method, params, truth) : truth;
    try {
      return parse(result);
    } catch (error) {
      throw new UnavailableError("rpc:base", `${method}: ${error.message}`);
    }
  }
  return {
    chainId: 8453,
    calls,
    rounds,
    cost: () => ({ calls: calls.length, httpRequests: 0, bytes: 0 }),
    read: async (request) => answer(request),
    async readAll(requests, onAnswer) {
      rounds.push(requests);
      return requests.map((request, index) => {
        const value = answer(request);
        onAnswer?.(value, index);
        return value;
      });
    },
  };
}

export function pinnedAt(chain, block) {
  return blockHeader(block).parse(chain.eth_getBlockByNumber(`0x${block.toString(16)}`, false));
}

export const WALLET = `0x${"a9".repeat(20)}`;

/** A chain of 2 s blocks where the wallet sent in these blocks. An object stands for any other entry. */
export function chainWith(blocks, plan = {}) {
  return createSyntheticChain({
    name: "test",
    wallet: WALLET,
    head: 10_000,
    timestampOf: (block) => 1_700_000_000 + 2 * block,
    entries: blocks.map((block) => (typeof block === "number" ? { block, kind: "sent" } : block)),
    ...plan,
  });
}

export function read(chain, options = {}) {
  const { reader = directReader(chain), cache = createMemoryHistoryCache(), ...rest } = options;
  const { hints, onProgress, block = Number(chain.eth_blockNumber()), ...query } = rest;
  return readHistory(
    { reader, cache, hints, onProgress },
    {
      chainId: 8453,
      wallet: WALLET,
      pinned: pinnedAt(chain, block),
      windowSeconds: 90 * 86_400,
      maxTransactions: 500,
      ...query,
    },
  );
}

export const blocksOf = (history) => history.transactions.map(({ blockNumber }) => blockNumber);
export const callsOf = (reader, method) => reader.calls.filter((call) => call.method === method);
export const fullBlocksOf = (reader) =>
  callsOf(reader, "eth_getBlockByNumber").filter(({ params }) => params[1]);

/** An authorization as a node lists it. */
export const listed = ({ chainId, address, nonce, r, s, yParity }) => ({
  address,
  r,
  s,
  chainId: `0x${chainId.toString(16)}`,
  nonce: `0x${nonce.toString(16)}`,
  yParity: `0x${yParity}`,
});
