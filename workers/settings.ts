import * as z from "zod";
import { refuse } from "../src/protocol/problem.ts";
import { arenaSettings } from "./arena/settings.ts";
import { attestationSettings } from "./attestation/settings.ts";
import { backtestSettings } from "./backtest/settings.ts";
import { censusSettings } from "./census/settings.ts";
import { chainSettings } from "./chain/settings.ts";

/** docs/settings.md describes each. */
export const settingsSchema = z.object({
  NETWORK: z.enum(["mainnet", "local"], "must be mainnet or local").default("mainnet"),
  ADMIN_TOKEN: z
    .string()
    .regex(/^[!-~]{16,}$/, "must be at least 16 ASCII characters, without spaces")
    .optional(),
  ...chainSettings,
  ...backtestSettings,
  ...censusSettings,
  ...arenaSettings,
  ...attestationSettings,
});

export type Settings = z.output<typeof settingsSchema>;

const parsedByEnv = new WeakMap<object, Settings>();

/** Validates the variables and secrets once per isolate. A blank value counts as unset. */
export function readSettings(env: object): Settings {
  const known = parsedByEnv.get(env);
  if (known) return known;

  const given = Object.keys(settingsSchema.shape).map((name) => {
    const value: unknown = Reflect.get(env, name);
    return [name, typeof value === "string" ? value.trim() || undefined : value];
  });
  const parsed = settingsSchema.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const errors = parsed.error.issues.map(({ path: [name, index], message }) => ({
      // Counted from 1, as health counts endpoints.
      field: typeof index === "number" ? `${String(name)} item ${index + 1}` : String(name),
      message,
    }));
    const causes = errors.map(({ field, message }) => `${field} ${message}`).join("; ");
    refuse("not-configured", `The operator must mend a setting: ${causes}`, { errors });
  }
  parsedByEnv.set(env, parsed.data);
  return parsed.data;
}
