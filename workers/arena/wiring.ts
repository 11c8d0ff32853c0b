import type { ArenaServices } from "../../src/api/arena/services.ts";
import type { Context } from "../context.ts";
import type { Feature } from "../feature.ts";

export const arenaFeature: Feature = {};

export function arenaServices(_context: Context): ArenaServices {
  return {};
}
