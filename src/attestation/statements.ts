import { decodeAbiParameters, encodeAbiParameters, parseAbiParameters, zeroAddress } from "viem";
import type { Hex } from "../core/hash.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { HEAD_FIELDS, REPORT_FIELDS, ROOT_FIELDS, type StatementKind } from "./schemas.ts";

/** Names a thing that is attested once. */
export interface Subject {
  kind: StatementKind;
  /** A report's hash, a root, or a season's id. */
  subject: string;
  /** A head's position in its season's log. Zero for the other kinds. */
  position: number;
}

/** All that the attester knows of what it sends. */
export interface Statement extends Subject {
  recipient: Address;
  /** The encoded fields. For a revocation, the UID to revoke. */
  data: Hex;
  /** Set on the report of a wallet that a person asked for. */
  isRequested?: true;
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

export interface RootFields {
  reportsRoot: Hex;
  reportCount: number;
}

type ScoredReport = Omit<ReportFields, "ktId" | "coverage" | "reportHash"> & {
  coverage: { weightMeasured: number };
};

const REPORT_PARAMETERS = parseAbiParameters(REPORT_FIELDS);
const HEAD_PARAMETERS = parseAbiParameters(HEAD_FIELDS);
const ROOT_PARAMETERS = parseAbiParameters(ROOT_FIELDS);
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

export function revocationStatement(reportHash: Hex, wallet: Address, uid: Hex): Statement {
  return { kind: "revocation", subject: reportHash, position: 0, recipient: wallet, data: uid };
}

export function rootStatement({ reportsRoot, reportCount }: RootFields): Statement {
  const data = encodeAbiParameters(ROOT_PARAMETERS, [reportsRoot, reportCount]);
  return { kind: "root", subject: reportsRoot, position: 0, recipient: zeroAddress, data };
}

export function decodeRoot(data: Hex): RootFields {
  const [reportsRoot, reportCount] = decodeAbiParameters(ROOT_PARAMETERS, data);
  return { reportsRoot, reportCount };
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
