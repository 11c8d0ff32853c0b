import { UnavailableError } from "../core/errors.ts";
import { counted } from "../core/text.ts";
import { HOUR_MS, SECOND_MS } from "../core/time.ts";
import { type BlockRef, type ChainReader, chainLabel, rpcSource } from "./reader.ts";
import { blockHeader } from "./requests.ts";

/** Finality takes about 15 minutes on Ethereum, and a little longer on Base. */
const MAX_FINALITY_LAG_MS = 3 * HOUR_MS;

export interface Clock {
  nowMs: number;
  /** A local chain may stand idle for any time. A mainnet never does. */
  network: "mainnet" | "local";
}

const timeOf = (block: BlockRef) => block.timestamp * SECOND_MS;

/**
 * The block to read a wallet at. An endpoint can give a finalized block that is weeks old and no
 * error, so an old one is compared with every endpoint's, and refused if none is recent.
 */
export async function readFinalized(reader: ChainReader, clock: Clock): Promise<BlockRef> {
  const [finalized, latest] = await Promise.all([
    reader.read(blockHeader("finalized")),
    reader.read(blockHeader("latest")),
  ]);
  const lagMs = Math.max(timeOf(latest), clock.nowMs) - timeOf(finalized);
  if (lagMs <= MAX_FINALITY_LAG_MS) return finalized;

  const newestOf = async (first: BlockRef, tag: "finalized" | "latest") => {
    const others = reader.endpointCount > 1 ? await reader.readFromEach(blockHeader(tag)) : [];
    return others.reduce((best, next) => (next.number > best.number ? next : best), first);
  };
  const [best, head] = await Promise.all([
    newestOf(finalized, "finalized"),
    newestOf(latest, "latest"),
  ]);
  const presentMs = Math.max(timeOf(head), clock.network === "mainnet" ? clock.nowMs : 0);
  if (presentMs - timeOf(best) <= MAX_FINALITY_LAG_MS) return best;

  const age = counted(Math.floor((presentMs - timeOf(best)) / HOUR_MS), "hour");
  throw new UnavailableError(
    rpcSource(reader.chainId),
    `The newest finalized block that any ${chainLabel(reader.chainId)} endpoint gives is ${age} behind, so recent activity would be missed. Use an endpoint that is up to date.`,
  );
}
