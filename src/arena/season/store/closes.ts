import type { Close } from "../../../protocol/arena/universe.ts";
import type { SeasonStore } from "./progress.ts";
import { queryJson, type Sql, whereGiven } from "./sql.ts";

export interface CloseFilter {
  instrumentId?: string;
  from?: string;
  to?: string;
  carried?: boolean;
  /** A date, and an instrument's place in the universe. */
  after?: [date: string, place: number];
  limit?: number;
}

export function insertCloses({ sql, manifest }: SeasonStore, closes: readonly Close[]): void {
  const ids = manifest.universe.map(({ instrumentId }) => instrumentId);
  for (const close of closes) {
    sql.query(
      "insert into closes values (?, ?, ?, ?, ?)",
      close.date,
      ids.indexOf(close.instrumentId),
      close.instrumentId,
      Number(close.carried),
      JSON.stringify(close),
    );
  }
}

export function readCloses(sql: Sql, filter: CloseFilter = {}): Close[] {
  const { instrumentId, from, to, carried, after = ["", 0], limit = -1 } = filter;
  const { clause, parameters } = whereGiven({
    "instrument_id = ?": instrumentId,
    "date >= ?": from,
    "date <= ?": to,
    "is_carried = ?": carried === undefined ? undefined : Number(carried),
  });
  return queryJson(
    sql,
    `select json from closes where (date, place) > (?, ?) and ${clause}
     order by date, place limit ?`,
    ...after,
    ...parameters,
    limit,
  );
}

export function readClosesOn(sql: Sql, date: string): Close[] {
  return readCloses(sql, { from: date, to: date });
}
