import { assert } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import type { Standing } from "../../protocol/arena/entry.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import type { DayPrices } from "../ledger/prices.ts";
import { type Contender, rankSeason } from "../ranking/rank-season.ts";
import { isRankingVersion } from "../ranking/versions.ts";

/** Ranks by the version that the manifest names. `days` run from the first day to the last close. */
export function finalRanking(
  { manifest, manifestHash }: { manifest: Manifest; manifestHash: Hex },
  days: readonly DayPrices[],
  contenders: readonly Contender[],
): { fieldSize: number; standings: Standing[] } {
  const { rankingVersion, capitalCents, positionCapBps } = manifest;
  assert(isRankingVersion(rankingVersion), `this release has ranking ${rankingVersion}`);
  const season = { rankingVersion, manifestHash, capitalCents, positionCapBps, days };
  const { fieldSize, standings } = rankSeason(season, contenders);
  return { fieldSize, standings: standings as Standing[] };
}
