import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import {
  API_KEY_PREFIX,
  type ApiKeyTerms,
  createApiKeyRoute,
  listApiKeysRoute,
  MAX_API_KEYS,
  revokeApiKeyRoute,
} from "../../protocol/api-keys.ts";
import { refuse } from "../../protocol/problem.ts";
import {
  findApiKey,
  findLiveApiKeys,
  insertApiKey,
  markApiKeyRevoked,
} from "../../storage/api-keys.ts";
import { type App, bearerToken, ok, serve } from "../http/serve.ts";
import type { Services } from "../services.ts";

const KEY_BYTES = 24;

/** Must be called before any other route is served, so that each of them sees the caller's key. */
export function serveApiKeys(app: App): void {
  app.use(async (context, next) => {
    const token = bearerToken(context.req.header("authorization"));
    if (token.startsWith(API_KEY_PREFIX) && !context.req.path.startsWith("/v1/admin/")) {
      context.env = await withApiKey(context.env, token);
    }
    await next();
  });

  serve(app, createApiKeyRoute, async (services, { body }) => ({
    status: 201 as const,
    body: await createApiKey(services, body),
  }));
  serve(app, listApiKeysRoute, async ({ db }) => ok({ items: await findLiveApiKeys(db) }));
  serve(app, revokeApiKeyRoute, async ({ db, runtime }, { params }) => {
    const revoked = await markApiKeyRevoked(db, params.id, runtime.now());
    return ok(revoked ?? refuse("not-found", `There is no API key with the id ${params.id}.`));
  });
}

/** A bad key is refused. Treating its holder as anonymous would hide the mistake. */
async function withApiKey(services: Services, token: string): Promise<Services> {
  const apiKey = await findApiKey(services.db, token);
  const advice = "Ask the operator for another, or send none.";
  if (!apiKey) refuse("unauthorized", `This server did not issue that API key. ${advice}`);
  if (apiKey.revokedAt !== null) {
    refuse("unauthorized", `That API key was revoked at ${apiKey.revokedAt}. ${advice}`);
  }
  return { ...services, apiKey, client: `key:${apiKey.id}` };
}

async function createApiKey({ db, runtime }: Services, terms: ApiKeyTerms) {
  if ((await findLiveApiKeys(db)).length >= MAX_API_KEYS) {
    refuse("conflict", `A server may have ${MAX_API_KEYS} API keys. Revoke one first.`);
  }
  // Not the runtime's randomness, which a simulation seeds.
  const key = API_KEY_PREFIX + bytesToHex(randomBytes(KEY_BYTES));
  return { ...(await insertApiKey(db, key, terms, runtime.now())), key };
}
