import type { Hex } from "../../../core/hash.ts";
import type { Standing } from "../../../protocol/arena/entry.ts";
import type { Sql } from "./sql.ts";

/** A place is a line of the frozen table, from 0. Entries that share a rank have a place each. */
export interface PlacedStanding {
  place: number;
  entryId: number;
  standing: Standing;
}

export function insertStandings(sql: Sql, standings: readonly Standing[]): void {
  for (const [place, standing] of standings.entries()) {
    sql.query(
      "insert into standings select ?, id, ? from entries where public_key = ?",
      place,
      JSON.stringify(standing),
      standing.publicKey,
    );
  }
}

export function readStandings(sql: Sql, fromPlace: number, limit: number): PlacedStanding[] {
  return select(sql, "place >= ? order by place limit ?", fromPlace, limit);
}

export function findStanding(sql: Sql, publicKey: Hex): PlacedStanding | undefined {
  return select(sql, "entry_id = (select id from entries where public_key = ?)", publicKey)[0];
}

function select(sql: Sql, rest: string, ...parameters: (string | number)[]): PlacedStanding[] {
  const rows = sql.query<{ place: number; entryId: number; json: string }>(
    `select place, entry_id as entryId, json from standings where ${rest}`,
    ...parameters,
  );
  return rows.map(({ json, ...row }) => ({ ...row, standing: JSON.parse(json) }));
}
