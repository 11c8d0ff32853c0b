import { UnavailableError } from "../../core/errors.ts";
import { sha256Hex } from "../../core/hash.ts";
import type { Runtime } from "../../core/runtime.ts";
import { inertText, shorten } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { type Entry, parseList } from "../../files/address-list.ts";
import { FileError } from "../../files/text.ts";
import type { Address } from "../../protocol/address.ts";
import type { ListVersion } from "../../protocol/report.ts";
import { download, tooLarge } from "../sources/download.ts";
import { listText } from "./kept-lists.ts";
import type { ListSource } from "./list-source.ts";

export const MAX_LIST_BYTES = 32 * 2 ** 20;

const BAD_ROWS_SHOWN = 5;

export interface LoadedList extends ListVersion {
  /** Distinct and sorted. */
  addresses: Address[];
  /** The first few, for the person who can mend them. */
  badRows: Entry[];
  /** How many other addresses the file has, in other fields or in remarks. */
  leftOutCount: number;
}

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
  try {
    const { addresses, badRows, leftOutCount } = parseList(bytes, field);
    return {
      name,
      version: sha256Hex(listText(addresses)),
      addresses,
      addressCount: addresses.length,
      badRows: badRows.slice(0, BAD_ROWS_SHOWN).map(({ row, text }) => {
        return { row, text: inertText(shorten(text, 60)) || "an empty cell" };
      }),
      badRowCount: badRows.length,
      leftOutCount,
    };
  } catch (error) {
    throw error instanceof FileError ? unavailable(name, inertText(error.message)) : error;
  }
}

function unavailable(name: string, cause: string): UnavailableError {
  return new UnavailableError(
    `list:${name}`,
    `The list "${name}" cannot be used, because ${cause}.`,
  );
}
