import { CAST } from "../world/cast.ts";
import { ADMIN_TOKEN } from "../world/description.ts";
import type { DemoDescription } from "./start-demo.ts";

/** What to try, printed once the demo is ready. */
export function describeTour(demo: DemoDescription): string {
  const { url, base, ethereum, sepolia, standIns } = demo;
  const lists = Object.values(standIns.lists).map((list) => `--list ${list}`);
  const sources = [`--rpc ${base.url}`, `--sourcify ${standIns.sourcify}`, ...lists].join(" ");
  return `
Everything here is on a local chain, with scripted wallets and a seeded market.

  Grades          ${url}/backtest
  One report      ${url}/wallets/base/${CAST.sandwiched.wallet}
  A diff          ${url}/diff/${CAST.drifter.wallet}
  Closed season   ${url}/arena/${demo.closedSeasonId}
  Open season     ${url}/arena/${demo.openSeasonId}
  API             ${url}/docs

  Base RPC        ${base.url}
  Ethereum RPC    ${ethereum.url}
  Sepolia RPC     ${sepolia.url}
  Explorer API    ${standIns.explorer}
  Admin token     ${ADMIN_TOKEN}

Grade a wallet yourself, and compare the report's hash:
  npm run -s cli -- grade ${CAST.sandwiched.wallet} ${sources}

Play the open season out:
  npm run advance -- 30

Ctrl-C stops the demo. Nothing is kept.`;
}
