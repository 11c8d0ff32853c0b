import { foldText } from "../../../core/fold-text.ts";
import type { Hex } from "../../../core/hash.ts";
import type { Sql } from "./sql.ts";

export interface EntrySearch {
  /** Part of a name, or the start of a key. */
  text?: string;
  isLinkedOnly: boolean;
  publishedThrough: string;
  /** The first `position` to give. */
  start: number;
  limit: number;
}

export interface FoundEntry {
  publicKey: Hex;
  /** Its place in the frozen table, or before there is one, how many entered before it. */
  position: number;
}

/** Fewer digits would match many keys, and names such as "ace" would be taken for them. */
const KEY_START = /^(?:0x)?([0-9a-f]{4,64})$/;

/**
 * Published entries in the leaderboard's order. A hidden or sealed name matches nothing. It reads
 * each of the season's entries at most once.
 */
export function searchEntries(sql: Sql, search: EntrySearch): FoundEntry[] {
  const { isLinkedOnly, publishedThrough, start, limit } = search;
  const text = foldText(search.text ?? "");
  // Marks that folding drops, such as "*", would otherwise match every name.
  if (search.text && text === "") return [];
  const digits = KEY_START.exec(text)?.[1];
  const keyStart = digits === undefined ? null : `0x${digits}`;
  // SQLite can fold only a plain name, so every other name is passed on to be tested below.
  const rows = sql.query<FoundEntry & { name: string }>(
    `select * from (
       select public_key as publicKey, coalesce(place, entries.id - 1) as position,
         iif(intents.hidden_reason is null, name, '') as name
       from entries
       left join standings on standings.entry_id = entries.id
       join intents on intents.position = (
         select position from intents
         where entry_id = entries.id and not is_replaced and +session <= ?
         order by position desc limit 1
       )
       where ${isLinkedOnly ? "link is not null" : "true"}
     )
     where position >= ? and (
       instr(publicKey, ?) = 1 or instr(lower(name), ?) > 0 or name glob '*[^-_. 0-9A-Za-z]*'
       or instr(name, '  ') > 0
     )
     order by position`,
    publishedThrough,
    start,
    keyStart,
    text,
  );
  const found: FoundEntry[] = [];
  for (const { publicKey, position, name } of rows) {
    const isKey = keyStart !== null && publicKey.startsWith(keyStart);
    if (isKey || foldText(name).includes(text)) found.push({ publicKey, position });
    if (found.length === limit) break;
  }
  return found;
}
