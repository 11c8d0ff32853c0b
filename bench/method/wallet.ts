import { type Hex, sha256Hex } from "../../src/core/hash.ts";
import { type Random, seededRandom } from "../../src/core/seeded-random.ts";
import { DAY_SECONDS } from "../../src/core/time.ts";
import type { Action, Pull } from "../../src/history/action.ts";
import type { AccountType, ActionKind, Scope } from "../../src/protocol/actions.ts";
import type { Address } from "../../src/protocol/address.ts";
import type { SpenderKind } from "../../src/protocol/report-checks.ts";
import { PERMIT2 } from "../../src/rpc/address-book.ts";
import { NATIVE_ETH } from "../../src/venues/assets.ts";
import { addressOf, USDC, WETH, worth } from "./market.ts";
import * as steps from "./steps.ts";

export const NOW_SECONDS = Date.UTC(2027, 2, 1, 15) / 1000;
export const GAS_PRICE_WEI = 10_000_000n;
const GAS_USED = 100_000;
const SECONDS_BETWEEN_STEPS = 8;

const DELEGATE = addressOf("delegate");

/** How each kind of account acts, and whether it pays for its own gas. */
export const ACCOUNTS = {
  plain: { type: "eoa", kind: "transaction", paysGas: true },
  "ERC-4337": { type: "smart-account", kind: "user-operation", paysGas: true },
  Safe: { type: "safe", kind: "safe-execution", paysGas: false },
  "sponsored 7702": { type: "delegated", kind: "user-operation", paysGas: false },
  "self-sending 7702": { type: "delegated", kind: "transaction", paysGas: true },
} as const satisfies Record<string, { type: AccountType; kind: ActionKind; paysGas: boolean }>;
export type Account = keyof typeof ACCOUNTS;

/** One action to be. */
export interface Entry {
  seconds: number;
  steps: steps.Step[];
  fails?: boolean;
  gasMultiple?: number;
  omittedLogs?: number;
}

/** Changes to a script, for comparing a wallet with itself. */
export interface Variant {
  account?: Account;
  /** The trade with this number loses so much more. */
  worseTrade?: { index: number; bps: number };
}

/** A scripted wallet, and what is true of the addresses around it. */
export class Wallet {
  readonly address: Address;
  readonly random: Random;
  readonly entries: Entry[] = [];
  readonly pulls: Pull[] = [];
  /** An address that is not here is a plain account. */
  readonly kinds = new Map<Address, SpenderKind>([[steps.LISTED, "listed"]]);
  readonly funds = new Map([NATIVE_ETH, WETH, USDC].map((asset) => [asset, worth(asset, 5e6)]));
  account: Account;
  scope: Scope = "all";
  delegate = DELEGATE;
  /** Of the days before its entries, which are too many to script. */
  earlierActionsPerDay = 0;
  readonly #variant: Variant;
  #tradeCount = 0;
  #strangerCount = 0;

  constructor(seed: string, variant: Variant = {}) {
    this.address = addressOf(`wallet ${seed}`);
    this.random = seededRandom(seed);
    this.account = variant.account ?? "plain";
    this.#variant = variant;
    const { ROUTER, AGGREGATOR, SERVICE, LENDER, FORWARDER } = steps;
    for (const contract of [ROUTER, AGGREGATOR, SERVICE, LENDER, FORWARDER, PERMIT2, DELEGATE]) {
      this.kinds.set(contract, "verified-contract");
    }
  }

  between(low: number, high: number): number {
    return low + this.random() * (high - low);
  }

  count(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  stranger(kind: SpenderKind = "eoa"): Address {
    const address = addressOf(`${this.address} ${this.#strangerCount++}`);
    this.kinds.set(address, kind);
    return address;
  }

  /** Each step is an action of its own, a few seconds after the last. */
  act(daysAgo: number, what: steps.Step | steps.Step[], terms: Partial<Entry> = {}): void {
    for (const [index, step] of [what].flat().entries()) {
      this.batch(daysAgo - (index * SECONDS_BETWEEN_STEPS) / DAY_SECONDS, [step], terms);
    }
  }

  batch(daysAgo: number, batched: steps.Step[], terms: Partial<Entry> = {}): void {
    const seconds = Math.round(NOW_SECONDS - daysAgo * DAY_SECONDS);
    this.entries.push({ seconds, steps: batched, ...terms });
  }

  /** Runs `count` times from `fromDaysAgo` to `toDaysAgo`, each somewhere in its share of that time. */
  repeat(
    count: number,
    [fromDaysAgo, toDaysAgo]: [number, number],
    run: (daysAgo: number, index: number) => void,
  ) {
    const gap = (fromDaysAgo - toDaysAgo) / count;
    for (let index = 0; index < count; index += 1) {
      run(fromDaysAgo - gap * (index + this.between(0.1, 0.9)), index);
    }
  }

  /** The price moves a little within the block, either way. */
  swap(order: steps.Order): steps.Step {
    const { worseTrade } = this.#variant;
    const worse = this.#tradeCount++ === worseTrade?.index ? worseTrade.bps : 0;
    const driftBps = (order.driftBps ?? 0) + this.between(-8, 8) + worse;
    return steps.swap(this.address, { ...order, driftBps });
  }

  /** An exact approval where one is needed, and then the swap. */
  trade(order: steps.Order): steps.Step[] {
    const { tokenIn, dollars, router = steps.ROUTER } = order;
    const approval = steps.approve(this.address, tokenIn, router, worth(tokenIn, dollars));
    return [...(tokenIn === NATIVE_ETH ? [] : [approval]), this.swap(order)];
  }

  /** In chain order, each in a block of its own. */
  toActions(): { action: Action; entry: Entry }[] {
    let [nonce, lastBlock] = [0, 0];
    const inOrder = [...this.entries.entries()].sort(([, a], [, b]) => a.seconds - b.seconds);
    return inOrder.map(([index, entry]) => {
      lastBlock = Math.max(lastBlock + 1, entry.seconds * 5);
      const action = this.#toAction(entry, sha256Hex(`${this.address} ${index}`), lastBlock);
      if (action.kind === "transaction") action.nonce = nonce++;
      return { action, entry };
    });
  }

  #toAction(entry: Entry, id: Hex, blockNumber: number): Action {
    const calls = entry.steps.flatMap(({ call }) => call ?? []);
    const isRelayed = calls.length === 0;
    const { kind, paysGas } = ACCOUNTS[this.account];
    const isSent = kind === "transaction" && !isRelayed;
    const priceWei = (GAS_PRICE_WEI * BigInt(Math.round(100 * (entry.gasMultiple ?? 1)))) / 100n;
    const wei = String(priceWei * BigInt(GAS_USED));
    const envelope = steps.call(this.address, "execute(bytes)");
    envelope.data += calls.map(({ to, data }) => `${to?.slice(2)}${data.slice(2)}`).join("");
    const logs = entry.fails ? [] : entry.steps.flatMap((step) => step.logs);
    const omitted = entry.omittedLogs ?? 0;
    return {
      kind: isRelayed ? "relayed" : kind,
      ...{ id, txHash: id, blockNumber, blockHash: id, timestamp: entry.seconds },
      ...{ txIndex: 1, position: 0, nonce: null, isDeposit: false, gasUsed: GAS_USED },
      succeeded: !entry.fails,
      call: isRelayed || (isSent && calls.length === 1) ? (calls[0] ?? null) : envelope,
      calls,
      fee:
        paysGas && !isRelayed
          ? { wei, priceWei: isSent ? String(priceWei) : null, l1FeeWei: null }
          : null,
      logs: logs.map((log, position) => ({
        ...log,
        topics: [...log.topics],
        position,
        logIndex: position,
      })),
      omittedLogs: { count: omitted, namingWallet: omitted },
      omittedCalldataBytes: 0,
    };
  }
}
