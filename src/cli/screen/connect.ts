import { API_KEY_PATTERN } from "../../protocol/api-keys.ts";
import { type Client, createClient } from "../../sdk/client.ts";
import { type Io, UsageError } from "../io.ts";
import { asVisitor } from "../season/connect.ts";

/** There is no flag for the key, since a command line shows in `ps` and in the shell's history. */
export const KEY_VARIABLE = "TRACKRECORD_API_KEY";

export function connect(io: Io, options: { server: string }): Client {
  const apiKey = io.env[KEY_VARIABLE]?.trim() || undefined;
  if (apiKey !== undefined && !API_KEY_PATTERN.test(apiKey)) {
    throw new UsageError(
      `${KEY_VARIABLE} must be trk_ and 48 hex digits, as the operator issued it.`,
    );
  }
  return createClient({ ...asVisitor(io, options), apiKey });
}
