import type { Hex } from "../../../core/hash.ts";
import { HIDDEN_TEXT, type ListedIntent } from "../../../protocol/arena/entry.ts";
import { type Weight, weightsOf } from "../../../protocol/arena/intent.ts";
import type { LogRecord } from "../../../protocol/arena/log.ts";
import type { Submission } from "../../rules/submission.ts";
import { type Sql, whereGiven } from "./sql.ts";

/** An intent that was not replaced, without its text. */
export interface StandingIntent {
  position: number;
  session: string;
  intentHash: Hex;
  name: string;
  weights: Weight[];
}

/** All of an intent that may be shown. What is sealed, replaced or hidden is null. */
export interface VisibleIntent {
  status: ListedIntent["status"];
  position: number;
  intentHash: Hex;
  publicKey: Hex;
  session: string;
  sequence: number;
  receivedAt: string;
  hiddenReason: string | null;
  signature: Hex | null;
  weights: string | null;
  body: string | null;
}

export interface IntentFilter {
  publicKey?: Hex;
  session?: string;
  status?: ListedIntent["status"];
  order?: "oldest" | "newest";
  /** Where to start, in the order's direction. */
  fromPosition?: number;
  limit: number;
}

export function insertIntent(
  sql: Sql,
  entry: { id: number; hiddenReason: string | null },
  record: LogRecord,
  sent: Submission,
): void {
  sql.query(
    `insert into intents (position, entry_id, session, sequence, hash, received_at, body_bytes,
       hidden_reason, signature, name, weights, body)
     values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    record.position,
    entry.id,
    sent.intent.session,
    sent.intent.sequence,
    sent.intentHash,
    record.at,
    sent.bodyBytes,
    entry.hiddenReason,
    sent.signature,
    sent.intent.name,
    JSON.stringify(weightsOf(sent.intent)),
    sent.body,
  );
}

export function eraseReplacedIntent(sql: Sql, position: number): void {
  sql.query(
    `update intents set is_replaced = 1, signature = null, name = null, weights = null, body = null
     where position = ?`,
    position,
  );
}

/** Hides an entry's text, published or sealed, or one intent's. Gives how many intents that covers. */
export function hideIntents(
  sql: Sql,
  which: { entryId: number; intentHash?: Hex },
  reason: string,
): number {
  const { clause, parameters } = whereGiven({
    "entry_id = ?": which.entryId,
    "hash = ?": which.intentHash,
  });
  const statement = `update intents set hidden_reason = ? where not is_replaced and ${clause}`;
  return sql.query(`${statement} returning position`, reason, ...parameters).length;
}

function readStanding(
  sql: Sql,
  rest: string,
  ...parameters: (string | number)[]
): StandingIntent[] {
  const rows = sql.query<Omit<StandingIntent, "weights"> & { weights: string }>(
    `select position, session, hash as intentHash, weights,
       iif(hidden_reason is null, name, ?) as name
     from intents where not is_replaced and ${rest}`,
    HIDDEN_TEXT,
    ...parameters,
  );
  return rows.map((row) => ({ ...row, weights: JSON.parse(row.weights) }));
}

export function newestIntentBy(sql: Sql, entryId: number, session: string) {
  const rest = "entry_id = ? and +session <= ? order by position desc limit 1";
  return readStanding(sql, rest, entryId, session).at(0);
}

export function readSessionIntents(
  sql: Sql,
  session: string,
  afterPosition: number,
  limit: number,
) {
  const rest = "session = ? and position > ? order by position limit ?";
  return readStanding(sql, rest, session, afterPosition, limit);
}

/** The only reader of bodies, so the seal is kept in this one place. */
export function readVisibleIntents(
  sql: Sql,
  publishedThrough: string,
  filter: IntentFilter,
): VisibleIntent[] {
  const isNewestFirst = filter.order === "newest";
  const { clause, parameters } = whereGiven({
    "public_key = ?": filter.publicKey,
    "session = ?": filter.session,
    "status = ?": filter.status,
    [isNewestFirst ? "position <= ?" : "position >= ?"]: filter.fromPosition,
  });
  return sql.query(
    `select status, position, hash as intentHash, public_key as publicKey, session, sequence,
       received_at as receivedAt, shown.hidden_reason as hiddenReason,
       iif(status = 'published', signature, null) as signature,
       iif(status = 'published', weights, null) as weights,
       iif(status = 'published' and shown.hidden_reason is null, body, null) as body
     from (
       select *, case when is_replaced then 'replaced' when session > ? then 'sealed'
         else 'published' end as status
       from intents
     ) as shown join entries on entries.id = entry_id
     where ${clause} order by position ${isNewestFirst ? "desc" : "asc"} limit ?`,
    publishedThrough,
    ...parameters,
    filter.limit,
  );
}
