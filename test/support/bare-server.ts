import { startWorker } from "../../devnet/worker/start-worker.ts";
import { registryAgentId } from "../../src/protocol/agent-id.ts";
import { createClient } from "../../src/sdk/index.ts";
import { agents } from "../../src/storage/schema/census.ts";
import { addressNumber } from "./gradings.ts";
import { documentedFetch } from "./openapi.ts";
import { publish } from "./published.ts";
import { quietSettings } from "./small-chain.ts";

export const ADMIN_TOKEN = "a-token-for-tests-only";
export const NOW_MS = Date.UTC(2027, 0, 4, 12);

/** The real Worker with no chain behind it and its clock stopped. A test publishes the reports. */
export async function startBareServer(settings = {}) {
  const worker = await startWorker({
    settings: {
      ...quietSettings({ base: { url: "http://127.0.0.1:1" } }),
      ADMIN_TOKEN,
      ...settings,
    },
    clock: { nowMs: NOW_MS, frozen: true },
  });
  const api = await documentedFetch(worker.url, "192.0.2.1");
  let block = 100;
  return {
    worker,
    api,
    client: createClient({ url: worker.url, fetch: api.fetch, retries: 0 }),
    /** For whole envelopes, which made-up reports cannot fill as the OpenAPI document requires. */
    plainClient: createClient({ url: worker.url, retries: 0 }),
    /** Gives wallet number `n` a new report. */
    grade(n, { atMs = NOW_MS, ...fields } = {}) {
      block += 1;
      return publish(worker.db, atMs, {
        wallet: addressNumber(n),
        block,
        txCount: block,
        ...fields,
      });
    },
    async register(tokenId, wallet, chainId = 8453) {
      const id = registryAgentId(chainId, tokenId);
      await worker.db
        .insert(agents)
        .values({ ordinal: tokenId, id, registry: "erc8004", chainId, wallet });
      return id;
    },
    async admin(path, body) {
      const init = body && { method: "POST", body: JSON.stringify(body) };
      const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
      return (await api.fetch(`${worker.url}/v1/admin${path}`, { ...init, headers })).json();
    },
  };
}
