import type { Checkpoint } from "../../../protocol/arena/log.ts";
import type { Sql } from "./sql.ts";

/** A write that D1 still needs. It is added in the same transaction as the change that it reports. */
export type OutboxMessage =
  { kind: "head"; checkpoint: Checkpoint } | { kind: "results"; fromPlace: number; count: number };

export function postToOutbox(sql: Sql, message: OutboxMessage): void {
  sql.query("insert into outbox (json) values (?)", JSON.stringify(message));
}

export function readOutbox(sql: Sql): { id: number; message: OutboxMessage }[] {
  const rows = sql.query<{ id: number; json: string }>("select * from outbox order by id");
  return rows.map(({ id, json }) => ({ id, message: JSON.parse(json) }));
}

export function removeFromOutbox(sql: Sql, id: number): void {
  sql.query("delete from outbox where id = ?", id);
}
