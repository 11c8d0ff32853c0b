import { BaseError, HttpRequestError } from "viem";
import { getHttpRpcClient } from "viem/utils";
import { describeError, UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Runtime } from "../core/runtime.ts";
import { inertText, shorten } from "../core/text.ts";
import { SECOND_MS } from "../core/time.ts";
import type { Address } from "../protocol/address.ts";
import { SEPOLIA } from "../protocol/chains.ts";
import { type Endpoint, withoutSecrets } from "../rpc/endpoint.ts";
import { parseBigint, parseInteger, parseRecord } from "../rpc/requests.ts";
import type { Call } from "./eas.ts";
import { type Fees, marketFees } from "./fees.ts";

const ALREADY_SENT = /already (known|imported|exists)|known transaction|nonce too low/i;

/** The operator must act: trying again will not help. */
export class AttesterSetupError extends Error {
  override name = "AttesterSetupError";
}

/** The only code that writes to a chain. Everything else reads through a `ChainReader`. */
export interface Sender {
  fees(): Promise<Fees>;
  estimateGas(from: Address, call: Call): Promise<bigint>;
  /** An error does not mean that the transaction was not sent. */
  broadcast(raw: Hex): Promise<void>;
}

/** Uses only those endpoints that say they are Sepolia. */
export async function connectSender(all: readonly Endpoint[], runtime: Runtime): Promise<Sender> {
  const endpoints = await keepSepolia(all, runtime);

  async function askInTurn<T>(method: string, params: unknown[], parse: (result: unknown) => T) {
    let failure: unknown;
    for (const endpoint of endpoints) {
      try {
        return parse(await post(endpoint, runtime, method, params));
      } catch (error) {
        failure = error;
      }
    }
    throw unavailable(method, failure);
  }

  return {
    async fees() {
      const parseBaseFee = (block: unknown) => parseBigint(parseRecord(block).baseFeePerGas);
      const [baseFee, tip] = await Promise.all([
        askInTurn("eth_getBlockByNumber", ["latest", false], parseBaseFee),
        askInTurn("eth_maxPriorityFeePerGas", [], parseBigint),
      ]);
      return marketFees(baseFee, tip);
    },
    estimateGas: (from, call) => askInTurn("eth_estimateGas", [{ from, ...call }], parseBigint),
    async broadcast(raw) {
      // To all of them, since one may accept a transaction and never pass it on.
      const replies = await Promise.allSettled(
        endpoints.map((endpoint) => post(endpoint, runtime, "eth_sendRawTransaction", [raw])),
      );
      const failures = reasonsOf(replies).filter((it) => !ALREADY_SENT.test(describeError(it)));
      if (failures.length === replies.length) {
        throw unavailable("eth_sendRawTransaction", failures[0]);
      }
    },
  };
}

async function keepSepolia(endpoints: readonly Endpoint[], runtime: Runtime) {
  if (endpoints.length === 0) throw new AttesterSetupError("No Sepolia endpoint is set.");
  const replies = await Promise.allSettled(
    endpoints.map(async (it) => parseInteger(await post(it, runtime, "eth_chainId", []))),
  );
  const chainIds = replies.map((reply) => (reply.status === "fulfilled" ? reply.value : null));
  const onSepolia = endpoints.filter((_, index) => chainIds[index] === SEPOLIA);
  if (onSepolia.length > 0) return onSepolia;

  const wrongId = chainIds.find((chainId) => chainId !== null);
  if (wrongId === undefined) throw unavailable("eth_chainId", reasonsOf(replies)[0]);
  throw new AttesterSetupError(
    `The endpoint is on chain ${wrongId}. Attestations go only to Sepolia (${SEPOLIA}).`,
  );
}

/** Not through the pool, which only reads, and drops the provider's words that callers here match. */
async function post(endpoint: Endpoint, runtime: Runtime, method: string, params: unknown[]) {
  const client = getHttpRpcClient(endpoint.url, {
    fetchFn: (url, init) => runtime.fetch(String(url), init),
    fetchOptions: { headers: endpoint.headers, redirect: "manual" },
    timeout: 15 * SECOND_MS,
    maxResponseBodySize: 1024 * 1024,
  });
  try {
    const { result, error } = await client.request({ body: { id: 1, method, params } });
    if (error) throw new Error(error.message);
    return result as unknown;
  } catch (error) {
    throw new Error(withoutSecrets(causeOf(error), endpoint));
  }
}

/** viem's own message holds the URL and the request, and its details may be a whole error page. */
function causeOf(error: unknown): string {
  if (error instanceof HttpRequestError && error.status) return `HTTP ${error.status}`;
  return (error instanceof BaseError && error.details) || describeError(error);
}

function reasonsOf(replies: readonly PromiseSettledResult<unknown>[]): unknown[] {
  return replies.flatMap((reply) => (reply.status === "rejected" ? [reply.reason] : []));
}

function unavailable(method: string, cause: unknown): UnavailableError {
  const why = inertText(shorten(describeError(cause), 160));
  return new UnavailableError("rpc:sepolia", `No Sepolia endpoint served ${method}: ${why}`);
}
