import { UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Runtime } from "../core/runtime.ts";
import { openLocalReader } from "../rpc/pool.ts";
import type { ChainReader, RpcRequest } from "../rpc/reader.ts";
import { blockHeader } from "../rpc/requests.ts";
import type { AnchoredRequest } from "./run-program.ts";
import type { BlockId } from "./types.ts";

const SOURCE = "mirror";
const ADVICE = "Restart it as a fork of the chain's newest block.";

/**
 * Reads an Anvil fork, for quotes. It is never reset or written to: Anvil runs a call at its fork
 * block itself, and passes one at an earlier block to its own endpoint. After its fork block it has
 * other blocks or none, so each block's hash is checked before a quote is made at it.
 */
export function openMirror(runtime: Runtime, chainId: number, url: string): ChainReader {
  const fork = openLocalReader({ chainId, urls: [url], runtime });
  const checks = new Map<Hex, Promise<void>>();

  async function checkBlock({ blockNumber, blockHash }: BlockId): Promise<void> {
    const header = blockHeader(blockNumber);
    const hash = await fork.read<Hex | null>({
      method: header.method,
      params: header.params,
      expectedBytes: header.expectedBytes,
      parse: (result) => (result === null ? null : header.parse(result).hash),
    });
    if (hash === blockHash) return;
    const fault = hash === null ? "has no block" : "differs from the chain at block";
    throw new UnavailableError(SOURCE, `The mirror ${fault} ${blockNumber}. ${ADVICE}`);
  }

  function checkOnce(anchor: BlockId): Promise<void> {
    const check = checks.get(anchor.blockHash) ?? checkBlock(anchor);
    checks.set(anchor.blockHash, check);
    return check;
  }

  async function readAll<T>(
    requests: readonly RpcRequest<T>[],
    onAnswer?: (answer: T, index: number) => void,
  ): Promise<T[]> {
    try {
      await Promise.all(requests.filter(isAnchored).map(({ anchor }) => checkOnce(anchor)));
      return await fork.readAll(requests, onAnswer);
    } catch (error) {
      checks.clear();
      if (!(error instanceof UnavailableError) || error.source === SOURCE) throw error;
      // The pool's own error message would blame the chain's endpoints, not the mirror.
      throw new UnavailableError(SOURCE, `The mirror failed: ${error.message}`, { cause: error });
    }
  }

  return {
    ...fork,
    readAll,
    read: async <T>(request: RpcRequest<T>) => (await readAll([request]))[0] as T,
  };
}

function isAnchored<T>(request: RpcRequest<T>): request is AnchoredRequest<T> {
  return "anchor" in request;
}
