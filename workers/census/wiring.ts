import { censusHealth } from "../../src/census/health.ts";
import { watchedWallets } from "../../src/census/store/watchlist.ts";
import { censusTasks } from "../../src/census/tasks.ts";
import type { Address } from "../../src/protocol/address.ts";
import { servedChains } from "../chain/settings.ts";
import type { Context } from "../context.ts";
import type { Feature } from "../feature.ts";

export const censusFeature: Feature = {
  tasks({ db, runtime, openReader, settings }) {
    if (settings.CENSUS_SCOPE === "off") return [];
    const ipfsGateway = settings.IPFS_GATEWAY === "none" ? undefined : settings.IPFS_GATEWAY;
    const acpStartBlock = settings.ACP_START_BLOCK;
    const chainIds = servedChains(settings);
    return censusTasks({ db, runtime, openReader, chainIds, ipfsGateway, acpStartBlock });
  },

  async health({ db, settings }) {
    if (settings.CENSUS_SCOPE !== "off") return await censusHealth(db, settings.ACP_START_BLOCK);
    return [{ name: "census", state: "off", detail: "CENSUS_SCOPE is off." }];
  },
};

/** Whose wallets are graded unasked: every agent's, or just these. */
export async function censusWallets({ db, settings }: Context): Promise<"all" | Address[]> {
  if (settings.CENSUS_SCOPE === "all") return "all";
  return settings.CENSUS_SCOPE === "off" ? [] : watchedWallets(db, settings.CENSUS_WATCHLIST);
}
