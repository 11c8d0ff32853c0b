import { type Hex, sha256Hex } from "../../core/hash.ts";
import { bodyText, type Intent, parseIntent } from "../../protocol/arena/intent.ts";
import {
  intentSigningBytes,
  isSmallOrderKey,
  verifySignature,
} from "../../protocol/arena/signing.ts";
import { malformed, ProblemError, refuse } from "../../protocol/problem.ts";

/** A well-formed intent. A dry run may come without its key. */
export interface Draft {
  intent: Intent;
  body: string;
  bodyBytes: number;
  intentHash: Hex;
  publicKey?: Hex;
}

/** A draft whose signature has been verified. Only `readSubmission` makes one. */
export interface Submission extends Draft {
  publicKey: Hex;
  signature: Hex;
}

export function readDraft(body: Uint8Array, publicKey?: Hex): Draft {
  const parsed = parseIntent(body);
  if ("errors" in parsed) throw new ProblemError(malformed(parsed.errors));
  if (publicKey !== undefined && isSmallOrderKey(publicKey)) {
    refuse(
      "bad-signature",
      "This is a small-order key, for which anyone can sign. Make a new key.",
    );
  }
  const { intent } = parsed;
  return {
    intent,
    body: bodyText(body),
    bodyBytes: body.length,
    intentHash: sha256Hex(body),
    publicKey,
  };
}

export async function readSubmission(sent: {
  body: Uint8Array;
  publicKey: Hex;
  signature: Hex;
}): Promise<Submission> {
  const { body, publicKey, signature } = sent;
  const draft = readDraft(body, publicKey);
  if (!(await verifySignature(publicKey, signature, intentSigningBytes(body)))) {
    refuse(
      "bad-signature",
      "The signature does not match the key and the body. Sign `trackrecord-intent-v1`, a line feed, then the body exactly as sent. With curl use --data-binary, since -d drops line ends.",
    );
  }
  return { ...draft, publicKey, signature };
}
