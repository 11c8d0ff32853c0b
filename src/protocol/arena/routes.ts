import * as z from "zod";
import { REQUEST_LIMITS } from "../limits.ts";
import { pageOf, pageQuery } from "../paging.ts";
import { defineRoute } from "../route.ts";
import { dateSchema, hashSchema, hexInput, timeSchema } from "../scalars.ts";
import { bundlePartSchema } from "./bundle.ts";
import { careerSchema } from "./career.ts";
import { entrySchema, leaderboardItemSchema, listedIntentSchema } from "./entry.ts";
import { intentSchema } from "./intent.ts";
import { logRecordSchema } from "./log.ts";
import { receiptSchema } from "./receipt.ts";
import { seasonDetailSchema, seasonSchema } from "./season.ts";
import { closeSchema } from "./universe.ts";

export const seasonParams = z.object({ id: z.string().max(64) });

/** Room for a whole key. */
const SEARCH_CHARACTERS = 200;

const publicKeyInput = hexInput(32).meta({ description: "An Ed25519 public key, in hex" });

/** Rows that are small, and usually wanted whole, come in full pages unless asked otherwise. */
const fullPageQuery = {
  ...pageQuery,
  limit: pageQuery.limit.unwrap().default(REQUEST_LIMITS.pageSize),
};

const seasonRead = {
  method: "get",
  tag: "Arena",
  params: seasonParams,
  problems: ["not-found"],
} as const;

export const listSeasonsRoute = defineRoute({
  id: "listSeasons",
  method: "get",
  path: "/v1/arena/seasons",
  tag: "Arena",
  summary: "Seasons, newest first",
  query: z.object({ ...pageQuery, status: seasonSchema.shape.status.optional() }),
  replies: { 200: { description: "A page of seasons", schema: pageOf(seasonSchema) } },
});

export const getSeasonRoute = defineRoute({
  ...seasonRead,
  id: "getSeason",
  path: "/v1/arena/seasons/{id}",
  summary: "A season, with its manifest and its attested log heads",
  replies: { 200: { description: "The season", schema: seasonDetailSchema } },
});

export const listClosesRoute = defineRoute({
  ...seasonRead,
  id: "listCloses",
  path: "/v1/arena/seasons/{id}/closes",
  summary: "Published closes, oldest first, from 31 days before the manifest",
  query: z.object({
    ...fullPageQuery,
    instrumentId: z.string().max(64).optional(),
    from: dateSchema.optional(),
    to: dateSchema.optional(),
    carried: z.enum(["true", "false"]).optional(),
  }),
  replies: { 200: { description: "A page of closes", schema: pageOf(closeSchema) } },
});

export const getLeaderboardRoute = defineRoute({
  ...seasonRead,
  id: "getSeasonLeaderboard",
  path: "/v1/arena/seasons/{id}/leaderboard",
  summary: "Entries and their marks: by rank once closed, and until then in order of entry",
  query: z.object({
    ...pageQuery,
    q: z.string().trim().max(SEARCH_CHARACTERS).optional().meta({
      description: "Part of an entry's name, or the first 4 or more digits of its key",
    }),
    linked: z.enum(["true", "false"]).optional().meta({
      description:
        "`true` keeps one key for each wallet graded B or better, linked before it entered. Ranks stay those of the whole field",
    }),
  }),
  replies: { 200: { description: "A page of entries", schema: pageOf(leaderboardItemSchema) } },
});

export const listIntentsRoute = defineRoute({
  ...seasonRead,
  id: "listIntents",
  path: "/v1/arena/seasons/{id}/intents",
  summary: "Accepted intents. Sealed and replaced ones show only their hash",
  query: z.object({
    ...pageQuery,
    publicKey: publicKeyInput.optional(),
    session: dateSchema.optional(),
    status: z.enum(["sealed", "published", "replaced"]).optional(),
    order: z.enum(["oldest", "newest"]).optional(),
  }),
  replies: { 200: { description: "A page of intents", schema: pageOf(listedIntentSchema) } },
});

export const getLogRoute = defineRoute({
  ...seasonRead,
  id: "getSeasonLog",
  path: "/v1/arena/seasons/{id}/log",
  summary: "The hash-chained log, from its first record",
  query: z.object(fullPageQuery),
  replies: { 200: { description: "A page of records", schema: pageOf(logRecordSchema) } },
});

export const getBundleRoute = defineRoute({
  ...seasonRead,
  id: "getSeasonBundle",
  path: "/v1/arena/seasons/{id}/bundle",
  summary: "The season's whole public record, for `trackrecord verify season`",
  replies: {
    200: {
      description: "A streamed JSON array, with one part on each line",
      schema: z.array(bundlePartSchema),
    },
  },
});

export const getEntryRoute = defineRoute({
  ...seasonRead,
  id: "getEntry",
  path: "/v1/arena/seasons/{id}/entries/{publicKey}",
  summary: "An entry's book, marks, fills and next sequence",
  params: seasonParams.extend({ publicKey: publicKeyInput }),
  replies: { 200: { description: "The entry", schema: entrySchema } },
});

export const getCareerRoute = defineRoute({
  id: "getCareer",
  method: "get",
  path: "/v1/arena/agents/{publicKey}",
  tag: "Arena",
  summary: "A key's results across seasons",
  params: z.object({ publicKey: publicKeyInput }),
  replies: { 200: { description: "The career", schema: careerSchema } },
  problems: ["not-found"],
});

const signatureHeaders = z.object({
  "x-agent-key": publicKeyInput,
  "x-agent-signature": hexInput(64).meta({
    description: "Ed25519, in hex, over `trackrecord-intent-v1`, a line feed, and the body as sent",
  }),
});

const intentPost = {
  method: "post",
  tag: "Arena",
  params: seasonParams,
  body: intentSchema,
  signedBody: true,
  problems: [
    "bad-signature",
    "not-admitted",
    "not-found",
    "late",
    "wrong-session",
    "wrong-manifest",
    "stale-sequence",
    "entry-closed",
    "season-full",
    "entry-full",
    "non-compliant",
    "rate-limited",
    "unavailable",
  ],
} as const;

export const submitIntentRoute = defineRoute({
  ...intentPost,
  id: "submitIntent",
  path: "/v1/arena/seasons/{id}/intents",
  summary: "Submit a signed intent. A key's first one enters the season",
  headers: signatureHeaders,
  replies: {
    200: { description: "A repeat of the key's newest intent: its receipt", schema: receiptSchema },
    201: { description: "Accepted and sealed", schema: receiptSchema },
  },
});

const intentCheckSchema = z
  .object({
    ok: z.literal(true),
    intentHash: hashSchema,
    session: dateSchema,
    deadline: timeSchema,
    repeat: z.boolean().meta({ description: "This very intent is already accepted" }),
    signatureChecked: z.boolean(),
  })
  .meta({ id: "IntentCheck" });
export type IntentCheck = z.infer<typeof intentCheckSchema>;

export const checkIntentRoute = defineRoute({
  ...intentPost,
  id: "checkIntent",
  path: "/v1/arena/seasons/{id}/intents/check",
  summary: "A dry run: refuses as a submission would, and stores nothing",
  description: "Without a key, the rules that depend on who is asking are skipped.",
  headers: signatureHeaders.partial(),
  replies: { 200: { description: "It would be accepted", schema: intentCheckSchema } },
});
