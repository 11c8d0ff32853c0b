import { defined } from "../../src/core/errors.ts";
import { DAY_SECONDS } from "../../src/core/time.ts";
import type { Address } from "../../src/protocol/address.ts";
import type { ChainPlan } from "./synthetic-chain.ts";
import { timesOf, WALLET_SHAPES, WINDOW_SECONDS } from "./wallet-shapes.ts";

export const WALLET: Address = `0x${"a9".repeat(20)}`;

/** A wallet on a chain, as plain data that another process can build the chain from. */
export interface Scenario
  extends Pick<ChainPlan, "blockBytes" | "byNonce" | "dates" | "transfersEach"> {
  shape: string;
  /** Sent transactions, unless given. */
  kind?: "sent" | "operation";
  seed?: number;
  blockMs: number;
  /** Adds a day to the chain, and one transaction in it. */
  isDayLater?: boolean;
}

const GENESIS_SECONDS = 1_700_000_000;
/** The chain is older than the window, so that the window's start has to be found. */
const LEAD_SECONDS = 1_000_000;

export function planOf(scenario: Scenario): ChainPlan {
  const { shape, seed, blockMs, isDayLater, kind = "sent", ...node } = scenario;
  const blockAt = (seconds: number) => Math.floor(((LEAD_SECONDS + seconds) * 1000) / blockMs);
  const times = timesOf(
    defined(
      WALLET_SHAPES.find(({ name }) => name === shape),
      shape,
    ),
    seed,
  );
  if (isDayLater) times.push(WINDOW_SECONDS + DAY_SECONDS / 3);
  return {
    ...node,
    name: shape,
    wallet: WALLET,
    head: blockAt(WINDOW_SECONDS + (isDayLater ? DAY_SECONDS : 0)),
    timestampOf: (block) => GENESIS_SECONDS + Math.floor((block * blockMs) / 1000),
    entries: times.map((seconds) => ({ block: blockAt(seconds), kind })),
    codeAt: () => (kind === "operation" ? "0xfe" : "0x"),
  };
}
