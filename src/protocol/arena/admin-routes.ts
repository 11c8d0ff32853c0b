import * as z from "zod";
import { defineRoute } from "../route.ts";
import { countSchema, hexInput } from "../scalars.ts";
import { manifestSchema } from "./manifest.ts";
import { seasonParams } from "./routes.ts";
import { seasonDetailSchema } from "./season.ts";
import { seasonFileSchema } from "./season-file.ts";
import { closeSchema } from "./universe.ts";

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

const seasonPlanSchema = z
  .object({
    manifest: manifestSchema.meta({ description: "Creating the season measures it afresh" }),
    closes: z.array(closeSchema).meta({ description: "Each instrument's newest close" }),
  })
  .meta({ id: "SeasonPlan" });
export type SeasonPlan = z.infer<typeof seasonPlanSchema>;

export const checkSeasonRoute = defineRoute({
  ...createSeasonRoute,
  id: "checkSeason",
  path: "/v1/admin/seasons/check",
  summary: "A dry run of admission: refuses as creation would, and stores nothing",
  replies: { 200: { description: "The season that would open", schema: seasonPlanSchema } },
});

export const voidSeasonRoute = defineRoute({
  id: "voidSeason",
  method: "post",
  path: "/v1/admin/seasons/{id}/void",
  tag: "Admin",
  summary: "End a season without a ranking. Its record and the reason stay public",
  params: seasonParams,
  body: z.strictObject({
    reason: reasonInput,
    renew: z.boolean().optional().meta({
      description: "Announce the next season now, unless it exists. Otherwise none follows",
    }),
  }),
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
      .meta({ description: "By default all of its intents: published, sealed and still to come" }),
    reason: reasonInput,
  }),
  replies: {
    200: { description: "How many intents are hidden", schema: z.object({ hidden: countSchema }) },
  },
  problems: ["not-found"],
});

export const barKeyRoute = defineRoute({
  id: "barKey",
  method: "post",
  path: "/v1/admin/seasons/{id}/bar",
  tag: "Admin",
  summary: "Refuse a key's intents, here and in the seasons that follow. What it has sent stands",
  params: seasonParams,
  body: z.strictObject({
    publicKey: hexInput(32),
    reason: reasonInput.nullable().meta({ description: "Shown to everyone. Null lifts the bar" }),
  }),
  replies: {
    200: {
      description: "The seasons in which it took effect",
      schema: z.object({ seasonIds: z.array(z.string()) }),
    },
  },
  problems: ["not-found", "conflict"],
});
