import type { Checkpoint } from "../../../protocol/arena/log.ts";
import type { Sql } from "./sql.ts";

/** What D1 is owed. A letter is posted in the transaction that makes it true. */
export type Letter =
  { kind: "head"; checkpoint: Checkpoint } | { kind: "results"; fromPlace: number; count: number };

export function postToOutbox(sql: Sql, letter: Letter): void {
  sql.query("insert into outbox (json) values (?)", JSON.stringify(letter));
}

export function readOutbox(sql: Sql): { id: number; letter: Letter }[] {
  const rows = sql.query<{ id: number; json: string }>("select * from outbox order by id");
  return rows.map(({ id, json }) => ({ id, letter: JSON.parse(json) }));
}

export function removeFromOutbox(sql: Sql, id: number): void {
  sql.query("delete from outbox where id = ?", id);
}
