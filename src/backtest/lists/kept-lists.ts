import { type Hex, sha256Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";
import { type BlobStore, gunzip, gzip } from "../../storage/blob-store.ts";

// Each version of a list is kept for good, so that an old report verifies on the lists of its day.

const PREFIX = "lists/";
const keyOf = (version: Hex) => PREFIX + version;

/** The text that a list's version is the hash of: its addresses, sorted, one to a line. */
export function listText(sortedAddresses: readonly Address[]): string {
  return sortedAddresses.join("\n");
}

export async function keepList(
  blobs: BlobStore,
  sortedAddresses: readonly Address[],
): Promise<void> {
  const text = listText(sortedAddresses);
  const version = sha256Hex(text);
  if ((await blobs.get(keyOf(version))) === undefined)
    await blobs.put(keyOf(version), await gzip(text));
}

/** Undefined when it was not kept, or is damaged. */
export async function readKeptList(blobs: BlobStore, version: Hex): Promise<string | undefined> {
  const bytes = await blobs.get(keyOf(version));
  const text = bytes && (await gunzip(bytes).catch(() => undefined));
  return text !== undefined && sha256Hex(text) === version ? text : undefined;
}

export async function keptVersions(bucket: R2Bucket): Promise<Hex[]> {
  const versions: Hex[] = [];
  let cursor: string | undefined;
  do {
    const page = await bucket.list({ prefix: PREFIX, cursor });
    versions.push(...page.objects.map(({ key }) => key.slice(PREFIX.length) as Hex));
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
  return versions;
}
