import { defined } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import { counted } from "../../core/text.ts";
import type { Address } from "../../protocol/address.ts";
import type { BundlePart, PartOf } from "../../protocol/arena/bundle.ts";
import type { Receipt } from "../../protocol/arena/receipt.ts";
import type { Progress } from "../../protocol/jobs.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { type Books, checkEntry, checkRanking, concludeMarks } from "./check-books.ts";
import { checkChain } from "./check-chain.ts";
import { concludeControl } from "./check-control.ts";
import { checkHeads, type MinedHead } from "./check-heads.ts";
import { checkEnd, checkRecord } from "./check-log.ts";
import { checkReceipts } from "./check-receipts.ts";
import { BundleError, type Check, type CheckName, createFindings } from "./findings.ts";
import { openReplay } from "./open-replay.ts";
import { readBundle } from "./read-bundle.ts";
import type { Replay } from "./replay.ts";
import type { ByteSource } from "./split-objects.ts";

/** With none of these, the bundle is checked against itself alone. */
export interface SeasonEvidence {
  receipts?: readonly Receipt[];
  base?: ChainReader;
  findHeads?(season: {
    attester: Address;
    manifestHash: Hex;
    sinceMs: number;
  }): Promise<MinedHead[]>;
  onProgress?(progress: Progress): void;
}

export interface SeasonVerification {
  /** No check failed. Some may be skipped or unproven. */
  ok: boolean;
  /** Null when the bundle's opening could not be read. */
  season: { id: string; manifestHash: Hex; arenaKey: Hex; position: number; head: Hex } | null;
  checks: Record<CheckName, Check>;
}

/**
 * Plays a season again from its bundle, by the rules that the arena runs. `source` is a response's
 * body, a file's stream, or `[bytes]`. It throws only when the source or a chain cannot be read.
 */
export async function verifySeason(
  source: ByteSource,
  evidence: SeasonEvidence = {},
): Promise<SeasonVerification> {
  const findings = createFindings();
  const parts = readBundle(source);
  let replay: Replay | undefined;
  try {
    const opening: PartOf<"season"> = defined((await parts.next()).value);
    replay = openReplay(opening, findings);
    await checkBundle(replay, parts, evidence);
    await checkOutside(replay, evidence);
  } catch (error) {
    if (!(error instanceof BundleError)) throw error;
    findings.fault(error.check, error.message);
  } finally {
    await parts.return(undefined);
  }
  const { checks } = findings;
  const ok = Object.values(checks).every(({ status }) => status !== "failed");
  return { ok, season: replay ? identify(replay) : null, checks };
}

async function checkBundle(
  replay: Replay,
  parts: AsyncIterable<BundlePart>,
  { receipts = [], onProgress }: SeasonEvidence,
): Promise<void> {
  const books: Books = { contenders: new Map(), markCount: 0, standings: [] };
  const receipted = new Map<number, PartOf<"record">>();
  for await (const part of parts) {
    if (part.part === "record") {
      const { position } = part.record;
      if (receipts.some((receipt) => receipt.position === position)) receipted.set(position, part);
      await checkRecord(replay, part);
      onProgress?.({ stage: "log records", done: position + 1, total: position + 1 });
    } else if (part.part === "entry") {
      checkEntry(replay, books, part);
      onProgress?.({ stage: "entries", done: books.contenders.size, total: replay.entries.size });
    } else if (part.part === "standing") {
      books.standings.push(part.standing);
    } else if (part.part === "end") {
      await checkEnd(replay, part);
    }
  }
  concludeLog(replay);
  concludeControl(replay);
  await checkReceipts(replay, receipts, receipted);
  concludeMarks(replay, books);
  checkRanking(replay, books);
}

function concludeLog(replay: Replay): void {
  const { findings, position, signatureCount, publishedCount, readings } = replay;
  findings.finish("format", "The bundle is whole.");
  findings.finish("manifest", "Its hash, its terms and each instrument's threshold.");
  findings.finish("log", `${counted(position + 1, "record")} in one chain, with a signed end.`);
  findings.finish("signatures", `${counted(signatureCount, "published intent")}.`);
  findings.finish("compliance", `${counted(publishedCount, "published intent")}.`);
  findings.finish("closes", `${counted(readings.length, "day")}, decided again from the quotes.`);
}

async function checkOutside(replay: Replay, evidence: SeasonEvidence): Promise<void> {
  const { findings, manifest, manifestHash } = replay;
  const { base, findHeads, onProgress } = evidence;
  if (base) {
    await checkChain(replay, base, (done, total) => onProgress?.({ stage: "days", done, total }));
  } else {
    findings.skip("chain", "No Base endpoint was given, so the quotes are taken on trust.");
  }

  const { attester, createdAt } = manifest;
  if (findHeads === undefined) {
    findings.skip("heads", "No Sepolia endpoint was given, so the log's times are taken on trust.");
  } else if (attester === null) {
    findings.skip("heads", "The manifest names no attester.");
    findings.gap("heads", "Nothing shows that each thesis was logged before its close.");
  } else {
    checkHeads(replay, await findHeads({ attester, manifestHash, sinceMs: Date.parse(createdAt) }));
  }
}

function identify({ manifest, manifestHash, position, head }: Replay) {
  return { id: manifest.id, manifestHash, arenaKey: manifest.arenaKey, position, head };
}
