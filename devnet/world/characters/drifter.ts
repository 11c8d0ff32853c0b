import { useService } from "../../contracts/services.ts";
import { approve, UNLIMITED, units } from "../../contracts/tokens.ts";
import { UNVERIFIED_SERVICES, USDC, VERIFIED_SERVICES, WETH } from "../addresses.ts";
import { character, inTurn, once, repeat } from "../script.ts";

const { vault, lender, feed, bridge } = VERIFIED_SERVICES;

/** The 30 days up to its baseline and the last 30 days each hold its calls and two approvals. */
export const drifter = character({
  name: "Drifting Manager",
  description: "Changed its habits a month ago: other contracts, other approvals, twice the pace.",
  plan: {
    baselineDaysAgo: 35,
    callsBefore: 22,
    callsAfter: 46,
    kept: vault,
    dropped: [lender, feed],
    added: [bridge, UNVERIFIED_SERVICES.launchpad],
    widened: { token: USDC, spender: vault },
    revoked: { token: WETH, spender: lender },
  } as const,
  onBase: (_wallet, { callsBefore, callsAfter, kept, dropped, added, widened, revoked }) => [
    once(57, approve(widened.token, widened.spender, units(USDC, 5000))),
    once(43, approve(revoked.token, revoked.spender, units(WETH, 2))),
    ...repeat({ count: callsBefore, fromDaysAgo: 64.8, toDaysAgo: 35.2 }, (index) =>
      useService(inTurn([kept, ...dropped], index), "manage"),
    ),
    once(22, approve(widened.token, widened.spender, UNLIMITED)),
    once(8, approve(revoked.token, revoked.spender, 0n)),
    ...repeat({ count: callsAfter, fromDaysAgo: 29.5, toDaysAgo: 0.1 }, (index) =>
      useService(inTurn([kept, ...added], index), "manage"),
    ),
  ],
});
