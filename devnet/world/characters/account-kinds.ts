import { BASE } from "../../../src/protocol/chains.ts";
import { addressOf, authorize } from "../../chain/accounts.ts";
import { createAs, deploySmartAccounts, executeAs, useService } from "../../contracts/services.ts";
import { DELEGATE_CODE, STRANGERS, VERIFIED_SERVICES } from "../addresses.ts";
import { character, once, repeat } from "../script.ts";

const { vault, marketplace } = VERIFIED_SERVICES;
const DELEGATED_NAME = "Delegated Account";

export const contractWallet = character({
  name: "Contract Wallet",
  description:
    "A contract that others call directly. It logs no action of its own, so it is not rated.",
  plan: { calls: 6, service: vault },
  deploy: (chain) => deploySmartAccounts(chain, [addressOf("Contract Wallet")]),
  onBase: (wallet, { calls, service }) =>
    repeat({ count: calls, fromDaysAgo: 50, toDaysAgo: 2 }, () => ({
      from: STRANGERS.sponsor,
      ...executeAs(wallet, [useService(service, "deposit")]),
    })),
});

export const delegated = character({
  name: DELEGATED_NAME,
  description: "Took on EIP-7702 code in a sponsor's transaction, and still sends its own.",
  /** Two more nonces go to the authorization and to a CREATE, both in the sponsor's transactions. */
  plan: { callsBefore: 10, callsAfter: 16, service: vault },
  deploy: (chain) => deploySmartAccounts(chain, [DELEGATE_CODE]),
  async onBase(wallet, { callsBefore, callsAfter, service }) {
    const deposit = useService(service, "deposit");
    const terms = { chainId: BASE, delegate: DELEGATE_CODE, nonce: callsBefore };
    const authorizationList = [await authorize(DELEGATED_NAME, terms)];
    const from = STRANGERS.sponsor;
    return [
      ...repeat({ count: callsBefore, fromDaysAgo: 66, toDaysAgo: 41 }, () => deposit),
      once(40.5, { from, to: wallet, authorizationList }),
      once(20, { from, ...createAs(wallet) }),
      ...repeat({ count: callsAfter, fromDaysAgo: 40, toDaysAgo: 0.3 }, () =>
        executeAs(wallet, [deposit]),
      ),
    ];
  },
});

export const shared = character({
  name: "Fleet Agent",
  description: "One of a fleet of agents that all name the same wallet, and so share one report.",
  plan: { agents: 12, calls: 26, service: marketplace },
  onBase: (_wallet, { calls, service }) =>
    repeat({ count: calls, fromDaysAgo: 64, toDaysAgo: 0.6 }, () => useService(service, "list")),
});
