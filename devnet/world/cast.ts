import { contractWallet, delegated, shared } from "./characters/account-kinds.ts";
import {
  busy,
  mainnetKeeper,
  oftenFails,
  overpayer,
  quiet,
  scheduledBot,
} from "./characters/bots.ts";
import { drifter } from "./characters/drifter.ts";
import { carelessApprover, changesHands, paysListed, phished } from "./characters/risk-takers.ts";
import { carefulTrader, sandwiched, venueHopper, wrongTier } from "./characters/traders.ts";

/** In the order in which they are registered as agents. */
export const CAST = {
  carefulTrader,
  scheduledBot,
  oftenFails,
  overpayer,
  wrongTier,
  sandwiched,
  carelessApprover,
  paysListed,
  changesHands,
  quiet,
  contractWallet,
  delegated,
  busy,
  phished,
  venueHopper,
  drifter,
  shared,
  mainnetKeeper,
};
