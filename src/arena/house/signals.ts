import { sum } from "../../core/integer-math.ts";
import type { AgentInput } from "../agent.ts";

export const LOOKBACK_DAYS = 30;

const DAYS_IN_YEAR = 365;

export interface PriceSeries {
  instrumentId: string;
  /** Oldest first. A series that is shorter than a signal's window is used whole. */
  closes: number[];
}

export function tradableIds({ season }: AgentInput): string[] {
  return season.universe.filter((it) => !it.suspended).map((it) => it.instrumentId);
}

export function tradableSeries(input: AgentInput): PriceSeries[] {
  return input.marketData.closes(tradableIds(input));
}

export function returnOver(closes: readonly number[], days: number): number {
  const window = closes.slice(-days - 1);
  return (window.at(-1) ?? 1) / (window.at(0) ?? 1) - 1;
}

/** How far the last close is below the highest, as a share of the highest. */
export function fallFromHigh(closes: readonly number[], days: number): number {
  const window = closes.slice(-days - 1);
  return 1 - (window.at(-1) ?? 0) / Math.max(...window);
}

/** The sample standard deviation of daily log returns, annualised. */
export function volatilityOver(closes: readonly number[], days: number): number {
  const logs = closes.slice(-days - 1).map(Math.log);
  const returns = logs.slice(1).map((log, index) => log - (logs[index] ?? log));
  if (returns.length < 2) return 0;
  const mean = sum(returns) / returns.length;
  const variance = sum(returns.map((value) => (value - mean) ** 2)) / (returns.length - 1);
  return Math.sqrt(variance * DAYS_IN_YEAR);
}
