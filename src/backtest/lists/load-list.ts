import { UnavailableError } from "../../core/errors.ts";
import { sha256Hex } from "../../core/hash.ts";
import type { Runtime } from "../../core/runtime.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { type ParsedList, parseList } from "../../files/address-list.ts";
import type { ListVersion } from "../../protocol/report.ts";
import { download, tooLarge } from "../sources/download.ts";
import { listText } from "./kept-lists.ts";
import type { ListSource } from "./list-source.ts";

export const MAX_LIST_BYTES = 32 * 2 ** 20;

export type LoadedList = ListVersion & ParsedList;

/** Throws `UnavailableError` for anything but a whole list with an address in it. */
export async function downloadList(runtime: Runtime, source: ListSource): Promise<LoadedList> {
  const limits = { maxBytes: MAX_LIST_BYTES, timeoutMs: MINUTE_MS };
  const reply = await download(runtime, source.location, limits);
  if ("failure" in reply) throw unavailable(source.name, reply.failure);
  if (reply.status !== 200) {
    throw unavailable(source.name, `its server answered HTTP ${reply.status}`);
  }
  return loadList(source.name, reply.bytes, source.field);
}

/** The version follows the addresses alone, so it does not change with how a file is saved. */
export function loadList(name: string, bytes: Uint8Array, field?: string): LoadedList {
  if (bytes.length > MAX_LIST_BYTES) throw unavailable(name, tooLarge(MAX_LIST_BYTES));
  const list = parseList(bytes, field);
  if ("error" in list) throw unavailable(name, list.error);
  const version = sha256Hex(listText(list.addresses));
  return { name, version, addressCount: list.addresses.length, ...list };
}

function unavailable(name: string, cause: string): UnavailableError {
  return new UnavailableError(
    `list:${name}`,
    `The list "${name}" cannot be used, because ${cause}.`,
  );
}
