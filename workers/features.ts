import { arenaFeature } from "./arena/wiring.ts";
import { attestationFeature } from "./attestation/wiring.ts";
import { backtestFeature } from "./backtest/wiring.ts";
import { censusFeature } from "./census/wiring.ts";
import { chainFeature } from "./chain/wiring.ts";
import type { Feature } from "./feature.ts";

export const FEATURES: readonly Feature[] = [
  chainFeature,
  arenaFeature,
  censusFeature,
  backtestFeature,
  attestationFeature,
];
