import { USUAL_GAS_PRICE_WEI } from "../../chain/mine.ts";
import { useService } from "../../contracts/services.ts";
import { STRANGERS, VERIFIED_SERVICES } from "../addresses.ts";
import { character, isAmong, repeat } from "../script.ts";

const { vault, lender, feed } = VERIFIED_SERVICES;

export const scheduledBot = character({
  name: "Scheduled Bot",
  description: "Rebalances one vault at the same second every day, and weekly on Ethereum.",
  plan: { calls: 87, ethereumCalls: 12, service: vault },
  onBase: (_wallet, { calls, service }) =>
    repeat({ count: calls, fromDaysAgo: calls + 0.5, toDaysAgo: 0.5, punctual: true }, () =>
      useService(service, "rebalance"),
    ),
  onEthereum: (_wallet, { ethereumCalls, service }) =>
    repeat(
      { count: ethereumCalls, fromDaysAgo: 7 * ethereumCalls, toDaysAgo: 0, punctual: true },
      () => useService(service, "rebalance"),
    ),
});

export const oftenFails = character({
  name: "Hasty Liquidator",
  description: "Races for liquidations without simulating them first, so many of them revert.",
  plan: { calls: 40, failures: 12, service: lender },
  onBase: (_wallet, { calls, failures, service }) =>
    repeat({ count: calls, fromDaysAgo: 84, toDaysAgo: 0.3 }, (index) =>
      isAmong(index, failures, calls)
        ? { ...useService(service, "fail"), fails: true }
        : useService(service, "liquidate"),
    ),
});

export const overpayer = character({
  name: "Gas Overpayer",
  description: "Pays eight times what the rest of its block pays for gas.",
  plan: { calls: 24, priceMultiple: 8, service: feed },
  onBase: (_wallet, { calls, priceMultiple, service }) => {
    const gasPriceWei = USUAL_GAS_PRICE_WEI * BigInt(priceMultiple);
    // Two others at the usual price make that the block's median.
    const bystander = { from: STRANGERS.passerBy, to: STRANGERS.payee, value: 1n };
    return repeat({ count: calls, fromDaysAgo: 58, toDaysAgo: 0.4 }, () => [
      { ...useService(service, "publish"), gasPriceWei },
      bystander,
      bystander,
    ]);
  },
});

export const busy = character({
  name: "Busy Publisher",
  description: "Publishes to a feed in bursts, and has sent more than a report reads.",
  plan: { bursts: 54, callsPerBurst: 10, service: feed },
  onBase: (_wallet, { bursts, callsPerBurst, service }) =>
    repeat({ count: bursts, fromDaysAgo: 54, toDaysAgo: 0.1 }, () =>
      Array.from({ length: callsPerBurst }, () => useService(service, "publish")),
    ),
});

export const quiet = character({
  name: "Quiet Saver",
  description: "Was active before the 90-day window, and has sent too little within it to rate.",
  plan: { callsBeforeWindow: 6, callsInWindow: 3, service: vault },
  onBase: (_wallet, { callsBeforeWindow, callsInWindow, service }) =>
    [
      { count: callsBeforeWindow, fromDaysAgo: 92, toDaysAgo: 90.5 },
      { count: callsInWindow, fromDaysAgo: 70, toDaysAgo: 5 },
    ].flatMap((rhythm) => repeat(rhythm, () => useService(service, "deposit"))),
});

export const mainnetKeeper = character({
  name: "Mainnet Keeper",
  description: "Registered and active on Ethereum only. One of its calls in ten reverts.",
  plan: { calls: 30, failures: 3, service: lender },
  onEthereum: (_wallet, { calls, failures, service }) =>
    repeat({ count: calls, fromDaysAgo: 78, toDaysAgo: 0.6 }, (index) =>
      isAmong(index + 5, failures, calls)
        ? { ...useService(service, "fail"), fails: true }
        : useService(service, "upkeep"),
    ),
});
