import * as z from "zod";
import { defineRoute } from "./route.ts";
import { countSchema, timeSchema } from "./scalars.ts";

/** Tells an API key from any other bearer token, which public routes ignore. */
export const API_KEY_PREFIX = "trk_";
export const API_KEY_PATTERN = /^trk_[0-9a-f]{48}$/;

/** Bounds the list of keys, which has no pages. */
export const MAX_API_KEYS = 1000;

const termsSchema = z.strictObject({
  name: z.string().trim().min(1).max(100).meta({ description: "Whose it is, for the operator" }),
  requestsPerMinute: z.int().min(0).max(10_000).default(300).meta({
    description: "Requests that read the chain",
  }),
  intentsPerMinute: z.int().min(0).max(10_000).default(120),
  openJobs: z.int().min(0).max(500).default(100).meta({
    description: "Its jobs that may wait at once. All callers together may have 1,000",
  }),
});
export type ApiKeyTerms = z.output<typeof termsSchema>;

const apiKeySchema = z
  .object({
    id: countSchema,
    name: z.string(),
    requestsPerMinute: countSchema,
    intentsPerMinute: countSchema,
    openJobs: countSchema,
    createdAt: timeSchema,
    revokedAt: timeSchema.nullable(),
  })
  .meta({ id: "ApiKey" });
export type ApiKey = z.infer<typeof apiKeySchema>;

export const createApiKeyRoute = defineRoute({
  id: "createApiKey",
  method: "post",
  path: "/v1/admin/keys",
  tag: "Admin",
  summary: "Issue an API key, with limits of its own",
  body: termsSchema,
  replies: {
    201: {
      description: "The key, which is shown only this once",
      schema: z.object({ ...apiKeySchema.shape, key: z.string() }),
    },
  },
  problems: ["conflict"],
});

export const listApiKeysRoute = defineRoute({
  id: "listApiKeys",
  method: "get",
  path: "/v1/admin/keys",
  tag: "Admin",
  summary: "The API keys that are not revoked",
  replies: {
    200: { description: "Oldest first", schema: z.object({ items: z.array(apiKeySchema) }) },
  },
});

export const revokeApiKeyRoute = defineRoute({
  id: "revokeApiKey",
  method: "post",
  path: "/v1/admin/keys/{id}/revoke",
  tag: "Admin",
  summary: "Revoke an API key, from its next request",
  params: z.object({ id: z.coerce.number<number>().int().min(1) }),
  replies: { 200: { description: "The key's record", schema: apiKeySchema } },
  problems: ["not-found"],
});
