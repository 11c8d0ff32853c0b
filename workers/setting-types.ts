import * as z from "zod";

/** A secret may hold anything, so no message here repeats the value. */
export const urlSetting = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export function integerSetting(fallback: number, lowest = 0) {
  const error = `must be a whole number, at least ${lowest}`;
  return z.coerce.number({ error }).int({ error }).min(lowest, { error }).default(fallback);
}

/** Items separated by commas or white space. `none` is the empty list. */
export function listSetting<Item>(item: z.ZodType<Item, string>, fallback: readonly string[]) {
  return z
    .string({ error: "must be text, with commas between its items" })
    .regex(/[^\s,]/, "must have an item, or be none")
    .default(fallback.join(","))
    .transform((text) => (text === "none" ? [] : text.split(/[\s,]+/).filter(Boolean)))
    .pipe(z.array(item));
}
