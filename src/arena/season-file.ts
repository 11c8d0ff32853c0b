import { type Reading, readSavedDocument } from "../files/document.ts";
import type { Manifest } from "../protocol/arena/manifest.ts";
import {
  DEFAULT_SEATING,
  type SeasonFile,
  seasonFileSchema,
} from "../protocol/arena/season-file.ts";

export function parseSeasonFile(bytes: Uint8Array): Reading<SeasonFile> {
  return readSavedDocument(bytes, seasonFileSchema);
}

/**
 * The season file that would create a season like this one. It omits pools that admission chose.
 */
export function seasonFileOf(manifest: Manifest): SeasonFile {
  const { discovered = [], seating = DEFAULT_SEATING } = manifest;
  return {
    id: manifest.id,
    days: manifest.days,
    capitalCents: manifest.capitalCents,
    positionCapBps: manifest.positionCapBps,
    participationFloorBps: manifest.participationFloorBps,
    minDepthUsd: manifest.minDepthUsd,
    admission: manifest.admission,
    ...seating,
    autoRenew: manifest.autoRenew,
    universe: manifest.universe.map(({ instrumentId, token, decimals, paths }) =>
      discovered.includes(instrumentId)
        ? { instrumentId, token }
        : { instrumentId, token, decimals, paths },
    ),
  };
}
