import * as z from "zod";
import { reportAttestationSchema } from "../report.ts";
import { countSchema, dateSchema, hashSchema, timeSchema } from "../scalars.ts";
import { checkpointSchema } from "./log.ts";
import { manifestSchema } from "./manifest.ts";
import { instrumentSchema } from "./universe.ts";

export const seasonSchema = z
  .object({
    ...manifestSchema.shape,
    manifestHash: hashSchema,
    status: z.enum(["open", "running", "closed", "void"]).meta({
      description: "`open` takes new entries; `running` takes intents from those it has",
    }),
    admission: z.enum(["open", "listed"]).meta({ description: "The manifest lists the keys" }),
    universe: z.array(z.object({ ...instrumentSchema.shape, suspended: z.boolean() })),
    lastDay: dateSchema,
    entryClosesAt: timeSchema,
    nextSession: z
      .object({ date: dateSchema, deadline: timeSchema })
      .nullable()
      .meta({ description: "Null once no more intents are taken" }),
    serverTime: timeSchema,
    entryCount: countSchema,
    sealedCount: countSchema.meta({ description: "Entries with an intent for the next session" }),
    lastCloseDate: dateSchema.meta({ description: "The newest day with published closes" }),
    log: z.object({ position: countSchema, head: hashSchema }),
    result: z
      .object({
        from: dateSchema,
        to: dateSchema,
        frozenAt: timeSchema,
        fieldSize: countSchema.meta({ description: "How many entries are ranked" }),
        onCarriedCloses: z
          .boolean()
          .meta({ description: "It ended without a close that could fill" }),
      })
      .nullable()
      .meta({ description: "The ranked window, once the season is closed" }),
    voided: z.object({ at: timeSchema, reason: z.string() }).nullable(),
    nextSeasonId: z.string().nullable(),
    renewsAt: timeSchema
      .optional()
      .meta({ description: "When the next season is due to be announced, if one is" }),
  })
  .meta({ id: "Season" });
export type Season = z.infer<typeof seasonSchema>;

const seasonHeadSchema = z
  .object({ ...checkpointSchema.shape, attestation: reportAttestationSchema.nullable() })
  .meta({ id: "SeasonHead" });

export const seasonDetailSchema = z
  .object({ ...seasonSchema.shape, manifest: manifestSchema, heads: z.array(seasonHeadSchema) })
  .meta({ id: "SeasonDetail" });
export type SeasonDetail = z.infer<typeof seasonDetailSchema>;
