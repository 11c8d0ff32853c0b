import { InvalidArgumentError, Option } from "commander";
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

/** Where `npm start` and `trackrecord serve` listen. */
const LOCAL_SERVER = "http://127.0.0.1:8787";

export function serverOption(): Option {
  return new Option("--server <url>", "a Trackrecord server")
    .env("TRACKRECORD_SERVER")
    .argParser(parseUrl)
    .default(LOCAL_SERVER);
}
