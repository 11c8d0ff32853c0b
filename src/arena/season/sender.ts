import { describeError } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import { isEntryOpen } from "../rules/intake.ts";
import type { SeasonHost } from "./host.ts";
import { type Credentials, findEntry } from "./store/entries.ts";
import { readProgress, type SeasonStore } from "./store/progress.ts";

/** The client and the key's credentials. They matter only for a key's first intent. */
export interface Sender extends Credentials {
  /** Undefined for the house agents, which send from within the season. */
  client?: string;
}

export const NO_CREDENTIALS: Credentials = { isEstablished: false, link: null };

export async function identifySender(
  host: SeasonHost,
  { sql, manifest }: SeasonStore,
  publicKey: Hex | undefined,
  client: string | undefined,
): Promise<Sender> {
  const isNew = publicKey !== undefined && findEntry(sql, publicKey) === undefined;
  if (!isNew || !isEntryOpen({ manifest, ...readProgress(sql) })) {
    return { ...NO_CREDENTIALS, client };
  }
  // Intents must not wait for D1. While it is down, a key enters as if it had no credentials.
  const credentials = await host.readCredentials(publicKey).catch((error: unknown) => {
    host.runtime.log("warn", "credentials-not-read", { publicKey, cause: describeError(error) });
    return NO_CREDENTIALS;
  });
  return { ...credentials, client };
}
