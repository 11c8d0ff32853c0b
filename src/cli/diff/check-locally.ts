import { homedir } from "node:os";
import { join } from "node:path";
import { describeError } from "../../core/errors.ts";
import { inertText } from "../../core/text.ts";
import { describeCheck, failureOf, type Reading } from "../../diff/describe-check.ts";
import { lacksIndex, readSnapshot } from "../../diff/read-snapshot.ts";
import { hasEnoughActivity, type Snapshot } from "../../diff/snapshot.ts";
import type { Address } from "../../protocol/address.ts";
import { BASE } from "../../protocol/chains.ts";
import type { Diff } from "../../protocol/diff.ts";
import { readFinalized } from "../../rpc/finalized.ts";
import { type Io, warn } from "../io.ts";
import { confirmNetwork, openChain } from "../open-chain.ts";
import type { ChainFlags } from "../options/sources.ts";
import { withProgress } from "../progress.ts";
import { createBaseline, readBaseline } from "./baseline-file.ts";

export interface LocalFlags extends ChainFlags {
  baselines?: string;
}

export async function checkLocally(io: Io, address: Address, flags: LocalFlags): Promise<Diff> {
  const sources = openChain(io, BASE, flags);
  const { reader, network } = sources;
  // Not in the cache, which people delete freely: a baseline cannot be read again.
  const userData = io.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  const folder = join(flags.baselines ?? join(userData, "trackrecord", "baselines"), network);
  const chain = network === "local" ? "a local chain" : "Base";
  warn(io, `Reading ${chain} here. The baseline is your own, in ${folder}, and no server's.`);

  const check = { address, checkedAt: io.runtime.now() };
  const path = join(folder, `${address}.json`);
  try {
    const baseline = await readBaseline(path);
    if (lacksIndex(sources, baseline)) return describeCheck({ ...check, outcome: "needs-index" });

    const snapshot = await withProgress(io, async (onProgress) => {
      const clock = { nowMs: io.runtime.now(), network: await confirmNetwork(sources, BASE) };
      const pinned = await readFinalized(reader, clock);
      return readSnapshot({ ...sources, onProgress }, { wallet: address, pinned, baseline });
    });
    return describeCheck({ ...check, ...(await withBaseline(path, snapshot)) });
  } catch (error) {
    warn(io, `error: ${inertText(describeError(error))}`);
    return describeCheck({ ...check, outcome: failureOf(error) });
  }
}

async function withBaseline(path: string, snapshot: Snapshot): Promise<Reading> {
  const isFirst = (await readBaseline(path)) === null && hasEnoughActivity(snapshot);
  const storedBaseline = isFirst && (await createBaseline(path, snapshot));
  return { outcome: "read", snapshot, baseline: await readBaseline(path), storedBaseline };
}
