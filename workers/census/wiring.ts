import type { CensusServices } from "../../src/api/census/services.ts";
import type { Context } from "../context.ts";
import type { Feature } from "../feature.ts";

export const censusFeature: Feature = {};

export function censusServices(_context: Context): CensusServices {
  return {};
}
