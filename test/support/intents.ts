import { createHash, createPrivateKey, createPublicKey, sign } from "node:crypto";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** An outside agent that signs with node:crypto, sharing no code with the arena. */
export function testAgent(name) {
  const seed = createHash("sha256").update(name).digest();
  const der = Buffer.concat([PKCS8_PREFIX, seed]);
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  const spki = createPublicKey(key).export({ format: "der", type: "spki" });
  const publicKey = `0x${spki.subarray(-32).toString("hex")}`;

  const signBytes = (text) => {
    const body = Buffer.from(text);
    const signature = sign(
      null,
      Buffer.concat([Buffer.from("trackrecord-intent-v1\n"), body]),
      key,
    );
    return { body, publicKey, signature: `0x${signature.toString("hex")}` };
  };
  let sequence = 0;
  return {
    name,
    publicKey,
    signBytes,
    /** Signs `{ WETH: 3000, … }` for the season's next session. `changes` replace any field. */
    intent(season, weights, changes = {}) {
      sequence = changes.sequence ?? sequence + 1;
      return signBytes(
        JSON.stringify({ ...intentBody(season, weights), name, sequence, ...changes }),
      );
    },
  };
}

export function intentBody(season, weights) {
  return {
    manifestHash: season.manifestHash,
    session: season.nextSession?.date,
    sequence: 1,
    name: "an-agent",
    allocations: Object.entries(weights).map(([instrumentId, weightBps]) => ({
      instrumentId,
      weightBps,
      thesis: `Fees paid to ${instrumentId} holders rose three months running.`,
    })),
    declined: "Everything else, for want of a reason to hold it.",
    blindSpots: "It reads prices and fees, and no news at all.",
  };
}

let clients = 0;

/** Each request comes from another client, so that only the rate limit's own test meets it. */
export async function postIntent(worker, path, { body, publicKey, signature }, client) {
  clients += 1;
  const headers = {
    "cf-connecting-ip": client ?? `192.0.2.${clients % 250}`,
    ...(publicKey && { "x-agent-key": publicKey }),
    ...(signature && { "x-agent-signature": signature }),
  };
  const reply = await worker.fetch(path, { method: "POST", headers, body });
  return { status: reply.status, headers: reply.headers, body: await reply.json() };
}
