import { InvalidArgumentError } from "commander";
import * as z from "zod";

/** A commander parser from a schema, so that the CLI and the API refuse with the same words. */
export function parsedBy<T>(schema: z.ZodType<T>): (text: string) => T {
  return (text) => {
    const parsed = schema.safeParse(text);
    if (parsed.success) return parsed.data;
    throw new InvalidArgumentError(parsed.error.issues.map((issue) => issue.message).join(" "));
  };
}

/** For a flag that may be given more than once. It stays undefined when it is not given. */
export function repeatable<T>(parse: (text: string) => T) {
  return (text: string, earlier: T[] | undefined): T[] => [...(earlier ?? []), parse(text)];
}

export const parseUrl = parsedBy(
  z.url({ protocol: /^https?$/, error: "Give an http or https URL." }),
);
