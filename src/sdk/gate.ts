import { describeError } from "../core/errors.ts";
import { hashJson } from "../core/hash.ts";
import { systemRuntime } from "../core/runtime.ts";
import { HOUR_MS } from "../core/time.ts";
import { parseAddress } from "../protocol/address.ts";
import { findChain } from "../protocol/chains.ts";
import { evaluateGate, type GateFailure, type GateRules } from "../protocol/gate.ts";
import { type Envelope, FLAGS } from "../protocol/report.ts";
import { type OnChain, walletParams } from "./backtest-client.ts";
import type { Client } from "./client.ts";
import { ApiError } from "./errors.ts";

/** As long as a server itself calls a report fresh. */
const DEFAULT_MAX_AGE_MS = 48 * HOUR_MS;

const OPTION_NAMES = ["minGrade", "minCoverage", "denyFlags", "maxAgeMs", "chain", "now"];

export interface GateOptions extends GateRules, OnChain {
  now?(): number;
}

export interface GateDecision {
  passed: boolean;
  failures: (
    | GateFailure
    | { code: "not-graded" | "unavailable" | "bad-rule" | "bad-report"; message: string }
  )[];
  /** The report that was judged, if one could be had. */
  envelope?: Envelope;
}

/**
 * Whether a wallet's current report meets the rules. It never throws, and it fails closed: no
 * report, no server, an old report, an unrated wallet and a misspelt rule all give `passed: false`.
 */
export async function gate(
  client: Client,
  address: string,
  options: GateOptions = {},
): Promise<GateDecision> {
  try {
    const misspelt = findMisspeltRule(options);
    if (misspelt) return closed("bad-rule", `"${misspelt}" is no rule or flag.`);

    const envelope = await client.getWalletReport(address, options);
    if (!isReportOn(envelope, address, options)) {
      return closed("bad-report", "The report is on another wallet, or does not match its hash.");
    }
    const rules = { ...options, maxAgeMs: options.maxAgeMs ?? DEFAULT_MAX_AGE_MS };
    return { ...evaluateGate(envelope, rules, (options.now ?? systemRuntime.now)()), envelope };
  } catch (error) {
    const isUngraded = error instanceof ApiError && error.code === "not-graded";
    return closed(isUngraded ? "not-graded" : "unavailable", describeError(error));
  }
}

function closed(code: GateDecision["failures"][number]["code"], message: string): GateDecision {
  return { passed: false, failures: [{ code, message }] };
}

function findMisspeltRule(options: GateOptions): string | undefined {
  const unknownOption = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  return unknownOption ?? options.denyFlags?.find((flag) => !FLAGS.includes(flag));
}

function isReportOn({ report, reportHash }: Envelope, address: string, options: OnChain): boolean {
  const asked = parseAddress(address);
  const isSameWallet = "address" in asked && asked.address === report.wallet;
  const isSameChain = findChain(walletParams(address, options).chain) === report.chainId;
  return isSameWallet && isSameChain && hashJson(report) === reportHash;
}
