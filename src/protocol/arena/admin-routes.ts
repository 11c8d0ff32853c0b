import * as z from "zod";
import { defineRoute } from "../route.ts";
import { countSchema, hexInput } from "../scalars.ts";
import { seasonParams } from "./routes.ts";
import { seasonDetailSchema } from "./season.ts";
import { seasonFileSchema } from "./season-file.ts";

const reasonInput = z.string().trim().min(1).max(500).meta({ description: "Shown to everyone" });

export const createSeasonRoute = defineRoute({
  id: "createSeason",
  method: "post",
  path: "/v1/admin/seasons",
  tag: "Admin",
  summary: "Measure a universe on the chain, and open a season on it",
  body: seasonFileSchema,
  replies: { 201: { description: "The season, open to entries", schema: seasonDetailSchema } },
  problems: ["conflict", "admission-failed", "unavailable", "not-configured"],
});

export const voidSeasonRoute = defineRoute({
  id: "voidSeason",
  method: "post",
  path: "/v1/admin/seasons/{id}/void",
  tag: "Admin",
  summary: "End a season without a ranking. Its record and the reason stay public",
  params: seasonParams,
  body: z.strictObject({ reason: reasonInput }),
  replies: { 200: { description: "The void season", schema: seasonDetailSchema } },
  problems: ["not-found", "conflict"],
});

export const hideTextRoute = defineRoute({
  id: "hideIntentText",
  method: "post",
  path: "/v1/admin/seasons/{id}/hide",
  tag: "Admin",
  summary: "Hide an entry's abusive text. Its hashes, weights and rank stay",
  params: seasonParams,
  body: z.strictObject({
    publicKey: hexInput(32),
    intentHash: hexInput(32)
      .optional()
      .meta({ description: "By default, all that it has published" }),
    reason: reasonInput,
  }),
  replies: {
    200: { description: "How many intents are hidden", schema: z.object({ hidden: countSchema }) },
  },
  problems: ["not-found"],
});
