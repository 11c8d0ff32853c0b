import { assert } from "../../../core/errors.ts";
import type { Sql } from "./sql.ts";

/** Each release appends to this list, and never edits an earlier step. */
const MIGRATIONS: readonly (readonly string[])[] = [
  [
    "create table manifest (id integer primary key check (id = 1), json text not null)",
    "create table progress (id integer primary key check (id = 1), json text not null)",
    `create table log (
      position integer primary key,
      at text not null,
      previous text not null,
      event text not null,
      head text not null
    )`,
    `create table entries (
      id integer primary key,
      public_key text not null unique,
      first_session text not null,
      allocated_from text,
      newest_position integer not null,
      intents_in_session integer not null,
      stored_bytes integer not null,
      filled_position integer,
      account text
    )`,
    // The body comes last, so that reading the other columns never walks through it.
    `create table intents (
      position integer primary key,
      entry_id integer not null,
      session text not null,
      sequence integer not null,
      hash text not null,
      received_at text not null,
      body_bytes integer not null,
      is_replaced integer not null default 0,
      hidden_reason text,
      signature text,
      name text,
      weights text,
      body text
    )`,
    "create index intents_by_entry on intents (entry_id)",
    "create index intents_by_session on intents (session)",
    `create table closes (
      date text not null,
      place integer not null,
      instrument_id text not null,
      is_carried integer not null,
      json text not null,
      primary key (date, place)
    ) without rowid`,
    `create table marks (
      entry_id integer not null,
      date text not null,
      value_cents integer not null,
      cash_cents integer not null,
      shadow_value_cents integer not null,
      active_cents integer not null,
      primary key (entry_id, date)
    ) without rowid`,
    `create table fills (
      entry_id integer not null,
      date text not null,
      json text not null,
      primary key (entry_id, date)
    ) without rowid`,
    `create table standings (
      place integer primary key,
      entry_id integer not null unique,
      json text not null
    )`,
    "create table checkpoints (position integer primary key, json text not null)",
    "create table outbox (id integer primary key autoincrement, json text not null)",
  ],
  [
    "alter table entries add column is_established integer not null default 0",
    "alter table entries add column link text",
    "alter table entries add column hidden_reason text",
    "create unique index entries_by_wallet on entries (json_extract(link, '$.wallet')) where link is not null",
    "create table clients (hash text primary key, key_count integer not null) without rowid",
    "create table bars (public_key text primary key, reason text not null) without rowid",
  ],
];

export function hasSchema(sql: Sql): boolean {
  return sql.query("select 1 from sqlite_master where name = 'schema_steps'").length > 0;
}

/**
 * A Durable Object may not set `user_version`, so the steps taken are rows of a table. Drizzle's
 * migrator does not read that table, and would open a newer release's season without complaint.
 */
export function migrate(sql: Sql, migrations = MIGRATIONS): void {
  sql.query("create table if not exists schema_steps (step integer primary key)");
  const taken = sql.query("select step from schema_steps").length;
  assert(taken <= migrations.length, "this season was written by this release or an earlier one");
  for (const statements of migrations.slice(taken)) {
    for (const statement of statements) sql.query(statement);
    sql.query("insert into schema_steps default values");
  }
}
