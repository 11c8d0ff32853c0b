import { defined, UnavailableError } from "../core/errors.ts";
import { SEPOLIA } from "../protocol/chains.ts";
import type { ChainReader } from "../rpc/reader.ts";
import type { Attester } from "./attester.ts";
import { findAttested, type Receipt, receiptOf } from "./eas.ts";
import { SCHEMAS } from "./schemas.ts";
import type { Attempt, Slot } from "./state.ts";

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
  const { reader, signer, runtime } = attester;
  const mined = await findMined(reader, slot);
  if (mined === undefined) return confirmNothingAttested(attester, slot, finalBlock);

  const { attempt, receipt } = mined;
  if (receipt.blockNumber > finalBlock) throw endpointIsBehind();
  if (!receipt.succeeded) {
    return runtime.log("warn", "attestation-reverted", { txHash: attempt.hash });
  }
  if (receipt.uids.length !== attempt.keys.length) throw endpointIsBehind();

  const made = { txHash: attempt.hash, chainId: SEPOLIA, attester: signer.address };
  await attester.record(
    attempt.keys.map((key, index) => {
      const { kind, subject, position } = defined(slot.statements.get(key));
      const uid = defined(receipt.uids[index]);
      return { kind, subject, position, uid, schemaUid: SCHEMAS[kind].uid, ...made };
    }),
  );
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
