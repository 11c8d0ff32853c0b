import { defined } from "../../../core/errors.ts";
import type { Hex } from "../../../core/hash.ts";
import { isoTime } from "../../../core/time.ts";
import {
  type Checkpoint,
  EMPTY_HEAD,
  headAfter,
  type LogEvent,
  type LogRecord,
} from "../../../protocol/arena/log.ts";
import { postToOutbox } from "./outbox.ts";
import { queryJson, type Sql } from "./sql.ts";

export interface LogHead {
  position: number;
  head: Hex;
}

export function readHead(sql: Sql): LogHead {
  const [last] = sql.query<LogHead>(
    "select position, head from log order by position desc limit 1",
  );
  return last ?? { position: -1, head: EMPTY_HEAD };
}

export function appendToLog(sql: Sql, nowMs: number, event: LogEvent): LogRecord {
  const last = readHead(sql);
  const link = { position: last.position + 1, at: isoTime(nowMs), previous: last.head, event };
  const head = headAfter(link);
  sql.query(
    "insert into log values (?, ?, ?, ?, ?)",
    link.position,
    link.at,
    link.previous,
    JSON.stringify(event),
    head,
  );
  return { ...link, head };
}

export function readLog(sql: Sql, fromPosition: number, limit: number): LogRecord[] {
  const rows = sql.query<Omit<LogRecord, "event"> & { event: string }>(
    "select * from log where position >= ? order by position limit ?",
    fromPosition,
    limit,
  );
  return rows.map((row) => ({ ...row, event: JSON.parse(row.event) }));
}

export function readRecord(sql: Sql, position: number): LogRecord {
  return defined(readLog(sql, position, 1)[0], "a log record");
}

/** Keeps a record's head, and sends it on to be attested. */
export function addCheckpoint(
  sql: Sql,
  { kind, session }: Pick<Checkpoint, "kind" | "session">,
  { position, head, at }: LogRecord,
): void {
  const checkpoint = { kind, session, position, head, at };
  sql.query("insert into checkpoints values (?, ?)", position, JSON.stringify(checkpoint));
  postToOutbox(sql, { kind: "head", checkpoint });
}

export function readCheckpoints(sql: Sql): Checkpoint[] {
  return queryJson(sql, "select json from checkpoints order by position");
}
