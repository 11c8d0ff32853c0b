import { seededRandom } from "../../src/core/seeded-random.ts";
import type { Address } from "../../src/protocol/address.ts";
import { addressOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import type { Transaction } from "../chain/mine.ts";
import {
  type Operation,
  type OperationAccount,
  randomNonce,
} from "../contracts/user-operations.ts";

/** A transaction, sent by the character itself unless it names another sender. */
export type Step = Omit<Transaction, "from"> & { from?: Address };

/** One block's worth of steps. Times count back from the present, so any hour gives one story. */
export interface Act {
  daysAgo: number;
  steps: Step[];
  /** On Base only. */
  operations?: Operation[];
}

/** In whole tokens. */
export interface Funds {
  ether: number;
  usdc: number;
  weth: number;
}

type Script<Plan> = (wallet: Address, plan: Plan) => Act[] | Promise<Act[]>;

interface CharacterSheet<Plan> {
  name: string;
  description: string;
  /** The counts and amounts that the scripts act out, and that tests work from. */
  plan: Plan;
  /** In place of the address of its name. */
  wallet?: Address;
  /** In place of `STARTING_FUNDS`. */
  funds?: Funds;
  /** Puts its account, and whatever only it uses, on Base. */
  deploy?(chain: ChainClient, plan: Plan): Promise<unknown>;
  onBase?: Script<Plan>;
  onEthereum?: Script<Plan>;
}

export interface Character<Plan = unknown> {
  name: string;
  description: string;
  wallet: Address;
  plan: Plan;
  funds: Funds;
  deploy(chain: ChainClient): Promise<unknown>;
  onBase(): Act[] | Promise<Act[]>;
  onEthereum(): Act[] | Promise<Act[]>;
}

export interface Rhythm {
  count: number;
  fromDaysAgo: number;
  toDaysAgo: number;
  /** No seeded delay: the acts are evenly spaced to the second. */
  punctual?: boolean;
}

/** What every character, and every other sender in a script, starts with. */
export const STARTING_FUNDS: Funds = { ether: 10, usdc: 500_000, weth: 50 };

/** How far an act may stray, as a share of the gap between two. They never change places. */
const STRAY = 0.5;

/** The wallet's key is `keyOf(name)`. */
export function character<Plan>(sheet: CharacterSheet<Plan>): Character<Plan> {
  const { name, description, plan, wallet = addressOf(name), funds = STARTING_FUNDS } = sheet;
  return {
    name,
    description,
    wallet,
    plan,
    funds,
    deploy: async (chain) => sheet.deploy?.(chain, plan),
    onBase: () => sheet.onBase?.(wallet, plan) ?? [],
    onEthereum: () => sheet.onEthereum?.(wallet, plan) ?? [],
  };
}

export function once(daysAgo: number, ...steps: Step[]): Act {
  return { daysAgo, steps };
}

/** `count` acts, oldest first, none before `fromDaysAgo` and none after `toDaysAgo`. */
export function repeat(rhythm: Rhythm, stepsAt: (index: number) => Step | Step[]): Act[] {
  const { count, fromDaysAgo, toDaysAgo, punctual } = rhythm;
  const random = seededRandom(`${count} ${fromDaysAgo} ${toDaysAgo}`);
  const gapDays = (fromDaysAgo - toDaysAgo) / count;
  return Array.from({ length: count }, (_, index) => ({
    daysAgo: fromDaysAgo - gapDays * (index + (punctual ? 0 : STRAY * (0.5 + random()))),
    steps: [stepsAt(index)].flat(),
  }));
}

/** Like `repeat`, with one user operation an act. Each has a random nonce key of its own. */
export function operate(
  account: OperationAccount,
  rhythm: Rhythm,
  operationAt: (index: number) => Pick<Operation, "calls" | "paymaster">,
): Act[] {
  return repeat(rhythm, () => []).map((act, index) => {
    const nonce = randomNonce(`${account.address} ${act.daysAgo}`);
    return { ...act, operations: [{ account, nonce, ...operationAt(index) }] };
  });
}

/** Whether this is one of `picked` indexes spread evenly over `count`. */
export function isAmong(index: number, picked: number, count: number): boolean {
  return Math.floor(((index + 1) * picked) / count) > Math.floor((index * picked) / count);
}

/** The item whose turn it is. */
export function inTurn<Item>(items: readonly [Item, ...Item[]], index: number): Item {
  return items[index % items.length] ?? items[0];
}
