import { zeroHash } from "viem";
import { defined, UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import { SEPOLIA } from "../protocol/chains.ts";
import type { ChainReader } from "../rpc/reader.ts";
import type { Attester } from "./attester.ts";
import { attestationOf, findAttested, type Receipt, receiptOf } from "./eas.ts";
import { SCHEMAS, schemaKindOf } from "./schemas.ts";
import type { Attempt, Slot } from "./state.ts";
import type { Statement } from "./statements.ts";

/** The attempt that the chain took, if an endpoint knows of one. */
export async function findMined(
  reader: ChainReader,
  { attempts }: Slot,
): Promise<{ attempt: Attempt; receipt: Receipt } | undefined> {
  const receipts = await reader.readAll(attempts.map(({ hash }) => receiptOf(hash)));
  const index = receipts.findIndex((receipt) => receipt !== null);
  if (index === -1) return undefined;
  return { attempt: defined(attempts[index]), receipt: defined(receipts[index]) };
}

/**
 * Records what a slot attested, now that its nonce is final. Whatever else was signed for it can
 * never be mined, and is simply still owed.
 */
export async function settle(attester: Attester, slot: Slot, finalBlock: number): Promise<void> {
  const { reader, runtime } = attester;
  const mined = await findMined(reader, slot);
  if (mined === undefined) return confirmNothingAttested(attester, slot, finalBlock);

  const { attempt, receipt } = mined;
  if (receipt.blockNumber > finalBlock) throw endpointIsBehind();
  if (!receipt.succeeded) {
    return runtime.log("warn", "attestation-reverted", { txHash: attempt.hash });
  }
  const uids = attempt.kind === "revocation" ? receipt.revokedUids : receipt.uids;
  if (uids.length !== attempt.keys.length) throw endpointIsBehind();

  await attester.record(
    attempt.keys.map((key, index) =>
      toRecord(attester, defined(slot.statements.get(key)), defined(uids[index]), attempt.hash),
    ),
  );
}

/**
 * Gives the revocations that are still to be made, and records the others, without a transaction.
 * EAS reverts a whole batch if one was made already, by the operator or before D1 was restored.
 */
export async function skipRevoked(
  attester: Attester,
  revocations: readonly Statement[],
  finalBlock: number,
): Promise<Statement[]> {
  const requests = revocations.map(({ data: uid }) => attestationOf(uid, finalBlock));
  const onChain = await attester.reader.readAll(requests);
  const made = revocations.filter((_, index) => defined(onChain[index]).revocationTime > 0n);
  if (made.length > 0) {
    await attester.record(made.map((it) => toRecord(attester, it, it.data, zeroHash)));
  }
  return revocations.filter((revocation) => !made.includes(revocation));
}

function toRecord({ signer }: Attester, statement: Statement, uid: Hex, txHash: Hex) {
  const { kind, subject, position } = statement;
  const schemaUid = SCHEMAS[schemaKindOf(kind)].uid;
  return {
    kind,
    subject,
    position,
    uid,
    txHash,
    schemaUid,
    chainId: SEPOLIA,
    attester: signer.address,
  };
}

/**
 * A used nonce without a receipt means that the key was used elsewhere, or only that a node lags.
 * To mistake the second for the first would attest twice, so EAS's events must agree.
 */
async function confirmNothingAttested(attester: Attester, slot: Slot, finalBlock: number) {
  const range = { fromBlock: slot.afterBlock, toBlock: finalBlock };
  const events = await findAttested(attester.reader, { attester: attester.signer.address }, range);
  const ours = new Set(slot.attempts.map(({ hash }) => hash));
  if (events.some(({ txHash }) => ours.has(txHash))) throw endpointIsBehind();
  attester.runtime.log("warn", "attester-nonce-used-elsewhere", { nonce: slot.nonce });
}

function endpointIsBehind(): UnavailableError {
  return new UnavailableError("rpc:sepolia", "No Sepolia endpoint gave a final receipt in full.");
}
