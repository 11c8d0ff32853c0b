import { zeroHash } from "viem";
import { defined, UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import { SECOND_MS } from "../core/time.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { lastBlockBefore } from "../rpc/find-block.ts";
import type { ChainReader } from "../rpc/reader.ts";
import { blockHeader } from "../rpc/requests.ts";
import { attestationOf, findAttested } from "./eas.ts";
import { SCHEMAS } from "./schemas.ts";
import {
  decodeHead,
  decodeReport,
  decodeRoot,
  type HeadFields,
  type ReportFields,
  type RootFields,
  seasonRecipient,
} from "./statements.ts";

/** An attestation as the chain holds it. Anyone can attest under our schemas: check `attester`. */
export interface ChainAttestation {
  uid: Hex;
  schemaUid: Hex;
  attester: Address;
  recipient: Address;
  /** Its block's time. */
  minedAtMs: number;
  revokedAtMs: number | null;
  /** Null under another schema, or when the data does not decode. */
  report: ReportFields | null;
  head: HeadFields | null;
  root: RootFields | null;
}

export interface AttestedHead extends HeadFields {
  uid: Hex;
  txHash: Hex;
  minedAtMs: number;
}

/** Null when EAS has no attestation with this UID. */
export async function readAttestation(
  reader: ChainReader,
  uid: Hex,
): Promise<ChainAttestation | null> {
  return interpret(await reader.read(attestationOf(uid)));
}

/**
 * Every head that the attester has attested for a season since `sinceMs`, oldest first. It asks
 * the chain and not the server, so it also finds a head that the operator would rather not show.
 */
export async function findSeasonHeads(
  reader: ChainReader,
  season: { attester: Address; manifestHash: Hex; sinceMs: number },
): Promise<AttestedHead[]> {
  const { attester, manifestHash, sinceMs } = season;
  const latest = await reader.read(blockHeader("latest"));
  const start = await lastBlockBefore(reader, Math.floor(sinceMs / SECOND_MS), latest);
  const events = await findAttested(
    reader,
    { attester, recipient: seasonRecipient(manifestHash), schemaUid: SCHEMAS.head.uid },
    { fromBlock: start?.number ?? 0, toBlock: latest.number },
  );
  const records = await reader.readAll(events.map(({ uid }) => attestationOf(uid)));
  return events.flatMap(({ uid, txHash }, index) => {
    const found = interpret(defined(records[index]));
    if (found === null) {
      throw new UnavailableError("rpc:sepolia", "A Sepolia endpoint is behind the chain.");
    }
    if (found.head?.manifestHash !== manifestHash) return [];
    return [{ ...found.head, uid, txHash, minedAtMs: found.minedAtMs }];
  });
}

type EasRecord = ReturnType<ReturnType<typeof attestationOf>["parse"]>;

function interpret(record: EasRecord): ChainAttestation | null {
  const { uid, schema, data, time, revocationTime } = record;
  if (uid === zeroHash) return null;
  return {
    uid,
    schemaUid: schema,
    attester: lowerAddress(record.attester),
    recipient: lowerAddress(record.recipient),
    minedAtMs: Number(time) * SECOND_MS,
    revokedAtMs: revocationTime === 0n ? null : Number(revocationTime) * SECOND_MS,
    report: schema === SCHEMAS.report.uid ? tryDecode(decodeReport, data) : null,
    head: schema === SCHEMAS.head.uid ? tryDecode(decodeHead, data) : null,
    root: schema === SCHEMAS.root.uid ? tryDecode(decodeRoot, data) : null,
  };
}

/** EAS does not check data against its schema. */
function tryDecode<Fields>(decode: (data: Hex) => Fields, data: Hex): Fields | null {
  try {
    return decode(data);
  } catch {
    return null;
  }
}
