import type { Nudge } from "../src/jobs/types.ts";
import type { SeasonObject } from "./arena/season-object.ts";
import type { AttesterObject } from "./attestation/attester-object.ts";
import type { EndpointBudgetObject } from "./chain/budget-object.ts";

/** The bindings of wrangler.toml. Variables and secrets are read through `settings.ts`. */
export interface Env {
  DB: D1Database;
  BLOBS: R2Bucket;
  PEOPLE_QUEUE: Queue<Nudge>;
  BACKLOG_QUEUE: Queue<Nudge>;
  RPC_RATE: RateLimit;
  INTENT_RATE: RateLimit;
  ENDPOINT_BUDGET: DurableObjectNamespace<EndpointBudgetObject>;
  SEASON: DurableObjectNamespace<SeasonObject>;
  ATTESTER: DurableObjectNamespace<AttesterObject>;
}
