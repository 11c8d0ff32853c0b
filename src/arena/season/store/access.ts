import { type Hex, sha256Hex } from "../../../core/hash.ts";
import type { SeasonStore } from "./progress.ts";
import type { Sql } from "./sql.ts";

// What limits who may enter: the keys that each client has entered, and the keys that are barred.

export interface Bar {
  publicKey: Hex;
  reason: string;
}

/** Established keys are counted apart, so that neighbours' new keys cannot use up their places. */
interface ClientGroup {
  client: string;
  isEstablished: boolean;
}

export function countClientKeys(store: SeasonStore, group: ClientGroup): number {
  const statement = "select key_count as keyCount from clients where hash = ?";
  return store.sql.query<{ keyCount: number }>(statement, hashOf(store, group))[0]?.keyCount ?? 0;
}

export function addClientKey(store: SeasonStore, group: ClientGroup): void {
  store.sql.query(
    "insert into clients values (?, 1) on conflict (hash) do update set key_count = key_count + 1",
    hashOf(store, group),
  );
}

/** An address can be guessed from its hash, so none is kept once no more keys can enter. */
export function forgetClients(sql: Sql): void {
  sql.query("delete from clients");
}

function hashOf({ manifestHash }: SeasonStore, { client, isEstablished }: ClientGroup): Hex {
  return sha256Hex(`${manifestHash} ${client} ${isEstablished}`);
}

/** A null reason lifts the bar. */
export function saveBar(sql: Sql, publicKey: Hex, reason: string | null): void {
  if (reason === null) sql.query("delete from bars where public_key = ?", publicKey);
  else sql.query("insert or replace into bars values (?, ?)", publicKey, reason);
}

export function findBarReason(sql: Sql, publicKey: Hex): string | null {
  const statement = "select reason from bars where public_key = ?";
  return sql.query<{ reason: string }>(statement, publicKey)[0]?.reason ?? null;
}

export function readBars(sql: Sql): Bar[] {
  return sql.query("select public_key as publicKey, reason from bars");
}
