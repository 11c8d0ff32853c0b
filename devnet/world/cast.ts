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
import {
  carelessApprover,
  changesHands,
  listedWallet,
  paysListed,
  phished,
} from "./characters/risk-takers.ts";
import {
  acpProvider,
  batchPayer,
  carefulOperator,
  delegatedOperator,
  failingOperator,
  safeWithModule,
  shakyAcpProvider,
  x402Payer,
} from "./characters/smart-accounts.ts";
import {
  carefulTrader,
  ruinous,
  sandwiched,
  venueHopper,
  wrongTier,
} from "./characters/traders.ts";
import { skimmed, venueExplorer } from "./characters/venue-users.ts";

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
  carefulOperator,
  failingOperator,
  batchPayer,
  delegatedOperator,
  safeWithModule,
  x402Payer,
  ruinous,
  listedWallet,
  venueExplorer,
  skimmed,
  shared,
  mainnetKeeper,
  acpProvider,
  shakyAcpProvider,
};
