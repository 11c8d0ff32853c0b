import type { Hex } from "../../core/hash.ts";
import type { Receipt } from "../../protocol/arena/receipt.ts";
import { statementSigningBytes } from "../../protocol/arena/signing.ts";
import type { Submission } from "../rules/submission.ts";
import { acceptIntent } from "./accept-intent.ts";
import { type SeasonHost, seasonSigner } from "./host.ts";
import type { Sender } from "./sender.ts";
import type { LogHead } from "./store/log.ts";
import type { SeasonStore } from "./store/progress.ts";

/** Ed25519 is deterministic, so a repeat gets the very same receipt without one being stored. */
export async function submit(
  host: SeasonHost,
  store: SeasonStore,
  sent: Submission,
  sender: Sender,
): Promise<{ receipt: Receipt; isRepeat: boolean }> {
  const signer = await seasonSigner(host, store);
  const { receipt, isRepeat } = acceptIntent(store, sent, sender, host.runtime.now());
  const signature = await signer.sign(statementSigningBytes("receipt", receipt));
  return { receipt: { ...receipt, signature }, isRepeat };
}

/** Null if the operator no longer has the season's key. The record is still served without it. */
export async function signHead(
  host: SeasonHost,
  store: SeasonStore,
  head: LogHead,
): Promise<Hex | null> {
  const signer = await seasonSigner(host, store).catch(() => null);
  const statement = { manifestHash: store.manifestHash, ...head };
  return signer?.sign(statementSigningBytes("head", statement)) ?? null;
}
