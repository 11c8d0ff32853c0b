import type { Runtime } from "../core/runtime.ts";
import type { JobQueues } from "../jobs/types.ts";
import type { ApiKey } from "../protocol/api-keys.ts";
import type { RateClass } from "../protocol/limits.ts";
import type { OpenReader } from "../rpc/reader.ts";
import type { Database } from "../storage/database.ts";

/** What every operation may use. Made for each request. */
export interface BaseServices {
  db: Database;
  runtime: Runtime;
  queues: JobQueues;
  openReader: OpenReader;
  /** `local` is a demo chain, and must be labelled as one wherever it shows. */
  network: "mainnet" | "local";
  /** Who is asking: an API key, an IPv4 address or an IPv6 network. */
  client: string;
  /** The key that the request carried. Its limits stand in place of the address's. */
  apiKey?: ApiKey;
  /** Counts this request against its address's rate, and says whether it is within it. */
  isWithinRate(rateClass: RateClass): Promise<boolean>;
  adminToken: string | undefined;
}
