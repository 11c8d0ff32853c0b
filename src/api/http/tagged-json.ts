import { bytesToHex } from "@noble/hashes/utils.js";

const encoder = new TextEncoder();

/**
 * A JSON reply with an ETag, or a 304 if the caller has it already. Hono's middleware would copy
 * the body into a stream and read it back, which costs as much as the rest of a lookup.
 */
export async function taggedJson(value: unknown, ifNoneMatch: string | undefined) {
  const body = encoder.encode(JSON.stringify(value));
  const etag = `"${bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-1", body)))}"`;
  if (ifNoneMatch === "*" || ifNoneMatch?.includes(etag)) {
    return new Response(null, { status: 304, headers: { etag } });
  }
  return new Response(body, { headers: { etag, "content-type": "application/json" } });
}
