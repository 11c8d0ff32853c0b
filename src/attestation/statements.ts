import { decodeAbiParameters, encodeAbiParameters, parseAbiParameters } from "viem";
import type { Hex } from "../core/hash.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { HEAD_FIELDS, REPORT_FIELDS, type SchemaKind } from "./schemas.ts";

/** Names a thing that is attested once. */
export interface Subject {
  kind: SchemaKind;
  /** A report's hash, or a season's id. */
  subject: string;
  /** A head's position in its season's log. Zero for a report. */
  position: number;
}

/** All that the attester knows of a report or a head. */
export interface Statement extends Subject {
  recipient: Address;
  data: Hex;
}

export interface ReportFields {
  /** The id of the wallet's representative agent, or empty. */
  ktId: string;
  wallet: Address;
  chainId: number;
  score: number;
  grade: string;
  txCount: number;
  coverage: string;
  methodVersion: string;
  reportHash: Hex;
}

export interface HeadFields {
  seasonId: string;
  manifestHash: Hex;
  kind: string;
  session: string;
  position: number;
  head: Hex;
}

type ScoredReport = Omit<ReportFields, "ktId" | "coverage" | "reportHash"> & {
  coverage: { weightMeasured: number };
};

const REPORT_PARAMETERS = parseAbiParameters(REPORT_FIELDS);
const HEAD_PARAMETERS = parseAbiParameters(HEAD_FIELDS);
const MAX_UINT16 = 65_535;

export function subjectKey({ kind, subject, position }: Subject): string {
  return `${kind}:${subject}:${position}`;
}

/** What an attestation of this report must say. */
export function reportFields(report: ScoredReport, reportHash: Hex, ktId: string): ReportFields {
  const { wallet, chainId, score, grade, methodVersion } = report;
  const txCount = Math.min(report.txCount, MAX_UINT16);
  const coverage = `${report.coverage.weightMeasured}%`;
  return { ktId, wallet, chainId, score, grade, txCount, coverage, methodVersion, reportHash };
}

export function reportStatement(fields: ReportFields): Statement {
  const data = encodeAbiParameters(REPORT_PARAMETERS, [
    fields.ktId,
    fields.wallet,
    fields.chainId,
    fields.score,
    fields.grade,
    fields.txCount,
    fields.coverage,
    fields.methodVersion,
    fields.reportHash,
  ]);
  const { reportHash: subject, wallet: recipient } = fields;
  return { kind: "report", subject, position: 0, recipient, data };
}

export function decodeReport(data: Hex): ReportFields {
  const [ktId, address, chainId, score, grade, txCount, coverage, methodVersion, reportHash] =
    decodeAbiParameters(REPORT_PARAMETERS, data);
  const wallet = lowerAddress(address);
  return { ktId, wallet, chainId, score, grade, txCount, coverage, methodVersion, reportHash };
}

export function headStatement(fields: HeadFields): Statement {
  const { seasonId, manifestHash, kind, session, position, head } = fields;
  const values = [seasonId, manifestHash, kind, session, position, head] as const;
  const data = encodeAbiParameters(HEAD_PARAMETERS, values);
  const recipient = seasonRecipient(manifestHash);
  return { kind: "head", subject: seasonId, position, recipient, data };
}

export function decodeHead(data: Hex): HeadFields {
  const [seasonId, manifestHash, kind, session, position, head] = decodeAbiParameters(
    HEAD_PARAMETERS,
    data,
  );
  return { seasonId, manifestHash, kind, session, position, head };
}

/** EAS indexes its events by recipient, so this lets one filter find all of a season's heads. */
export function seasonRecipient(manifestHash: Hex): Address {
  return `0x${manifestHash.slice(-40)}`;
}
