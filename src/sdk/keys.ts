import { bytesToHex, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { createSigner, type Signer, toPkcs8 } from "../protocol/arena/signing.ts";

const SEED_BYTES = 32;

/** What precedes an Ed25519 seed in PKCS #8, after the outer length and the version. */
const ED25519_SEED = /^30(?:81)?..02010[01]300506032b657004220420([0-9a-f]{64})/;

export interface AgentKey extends Signer {
  /** PKCS #8, as `openssl genpkey -algorithm ed25519` writes it. Keep it secret. */
  toPem(): string;
}

export function generateKey(): Promise<AgentKey> {
  return keyOf(randomBytes(SEED_BYTES));
}

/** Reads a private key: PEM, however its line breaks were kept, or a 32-byte seed in hex. */
export async function importKey(text: string): Promise<AgentKey> {
  const bareSeed = /^(?:0x)?([0-9a-f]{64})$/i.exec(text.trim())?.[1];
  return keyOf(hexToBytes(bareSeed ?? seedInPem(text)));
}

function seedInPem(text: string): string {
  const [, label, body = ""] = /-----BEGIN ([A-Z0-9 ]+)-----([^-]*)-----END/.exec(text) ?? [];
  if (label === undefined)
    throw new TypeError("This is neither a PEM private key nor 64 hex digits.");
  if (label === "ENCRYPTED PRIVATE KEY") {
    throw new TypeError("This key has a passphrase. Write a copy without one with `openssl pkey`.");
  }
  const seed = label === "PRIVATE KEY" ? ED25519_SEED.exec(base64ToHex(body))?.[1] : undefined;
  if (seed) return seed;
  throw new TypeError(
    `This ${label} is not an Ed25519 private key in PKCS #8. Make one with \`trackrecord keygen\`.`,
  );
}

function base64ToHex(text: string): string {
  try {
    // An environment variable often holds its line breaks as the two characters \n.
    const binary = atob(text.replace(/\\[rn]|\s/g, ""));
    return bytesToHex(Uint8Array.from(binary, (character) => character.charCodeAt(0)));
  } catch {
    return "";
  }
}

async function keyOf(seed: Uint8Array): Promise<AgentKey> {
  const base64 = btoa(String.fromCharCode(...toPkcs8(seed)));
  const pem = `-----BEGIN PRIVATE KEY-----\n${base64}\n-----END PRIVATE KEY-----\n`;
  // A method rather than a field, so that logging the key does not print the secret.
  return { ...(await createSigner(seed)), toPem: () => pem };
}
