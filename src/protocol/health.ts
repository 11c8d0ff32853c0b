import * as z from "zod";
import { defineRoute } from "./route.ts";
import { countSchema, timeSchema } from "./scalars.ts";

export const healthPartSchema = z
  .object({
    name: z.string().meta({ example: "list:ofac" }),
    state: z.enum(["ok", "off", "degraded", "failing"]).meta({
      description: "`degraded` mends itself. `failing` needs the operator, and fails strict health",
    }),
    detail: z.string(),
  })
  .meta({ id: "HealthPart" });
export type HealthPart = z.infer<typeof healthPartSchema>;

const healthSchema = z
  .object({
    status: z.enum(["ok", "degraded", "failing"]),
    network: z.enum(["mainnet", "local"]).meta({ description: "`local` is a demo chain" }),
    time: timeSchema,
    backlog: z.object({
      jobs: countSchema,
      oldestJobAgeSeconds: countSchema.nullable(),
      paused: z.boolean(),
    }),
    sources: z.array(healthPartSchema),
    attester: healthPartSchema,
  })
  .meta({ id: "Health" });
export type Health = z.infer<typeof healthSchema>;

export const getHealthRoute = defineRoute({
  id: "getHealth",
  method: "get",
  path: "/v1/health",
  tag: "Service",
  summary: "The backlog, each source's state, and the attester",
  query: z.object({
    strict: z.string().optional().meta({ description: "Answer 503 when any part is failing" }),
  }),
  replies: {
    200: { description: "The service's state", schema: healthSchema },
    503: { description: "With `strict`: a part is failing", schema: healthSchema },
  },
});
