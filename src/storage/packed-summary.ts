// Millions of archived reports each keep a summary in D1, and its field names are half of its size.
import { customType } from "drizzle-orm/sqlite-core";
import type { ReportSummary } from "../protocol/backtest.ts";

/** Stored rows depend on this order. Any other field keeps its name, as SQL needs of some. */
const PACKED_FIELDS = [
  "reportHash",
  "generatedAt",
  "chainId",
  "wallet",
  "account",
  "score",
  "grade",
  "flags",
  "weightMeasured",
  "thinEvidence",
  "toBlock",
  "accountType",
  "scope",
  "tradedCents",
  "paidCents",
  "unknownTokenGainCents",
  "tradingResultCents",
] as const;

/** What to store in place of a summary. The column gives the summary back. */
export function packSummary(summary: ReportSummary): ReportSummary {
  const rest: Record<string, unknown> = { ...summary };
  const values = [];
  for (const field of PACKED_FIELDS) {
    if (summary[field] === undefined) break;
    values.push(summary[field]);
    delete rest[field];
  }
  return { ...rest, values } as unknown as ReportSummary;
}

export const summaryColumn = customType<{ data: ReportSummary; driverData: string }>({
  dataType: () => "text",
  toDriver: (summary) => JSON.stringify(summary),
  fromDriver(json) {
    const { values, ...rest } = JSON.parse(json);
    if (values === undefined) return rest;
    const packed = values.map((value: unknown, index: number) => [PACKED_FIELDS[index], value]);
    return { ...Object.fromEntries(packed), ...rest };
  },
});
