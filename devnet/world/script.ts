import { seededRandom } from "../../src/core/seeded-random.ts";
import type { Address } from "../../src/protocol/address.ts";
import { addressOf } from "../chain/accounts.ts";
import type { Transaction } from "../chain/mine.ts";

/** A transaction, sent by the character itself unless it names another sender. */
export type Step = Omit<Transaction, "from"> & { from?: Address };

/** One block's worth of steps. Times count back from the present, so any hour gives one story. */
export interface Act {
  daysAgo: number;
  steps: Step[];
}

type Script<Plan> = (wallet: Address, plan: Plan) => Act[] | Promise<Act[]>;

interface CharacterSheet<Plan> {
  name: string;
  description: string;
  /** The counts and amounts that the scripts act out, and that tests work from. */
  plan: Plan;
  onBase?: Script<Plan>;
  onEthereum?: Script<Plan>;
}

export interface Character<Plan = unknown> {
  name: string;
  description: string;
  wallet: Address;
  plan: Plan;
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

/** How far an act may stray, as a share of the gap between two. They never change places. */
const STRAY = 0.5;

/** The wallet's key is `keyOf(name)`. */
export function character<Plan>(sheet: CharacterSheet<Plan>): Character<Plan> {
  const { name, description, plan } = sheet;
  const wallet = addressOf(name);
  return {
    name,
    description,
    wallet,
    plan,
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

/** Whether this is one of `picked` indexes spread evenly over `count`. */
export function isAmong(index: number, picked: number, count: number): boolean {
  return Math.floor(((index + 1) * picked) / count) > Math.floor((index * picked) / count);
}

/** The item whose turn it is. */
export function inTurn<Item>(items: readonly [Item, ...Item[]], index: number): Item {
  return items[index % items.length] ?? items[0];
}
