import type { Address } from "../../protocol/address.ts";
import type { Diff } from "../../protocol/diff.ts";
import { createClient } from "../../sdk/client.ts";
import { ConnectionError } from "../../sdk/errors.ts";
import { type Io, warn } from "../io.ts";
import { withProgress } from "../progress.ts";

export function checkOnServer(io: Io, address: Address, url: string): Promise<Diff> {
  warn(io, `Asking ${new URL(url).origin}. The baseline is that server's, shared by everyone.`);
  const client = createClient({ url, fetch: io.runtime.fetch, sleep: io.runtime.sleep });
  return withProgress(io, (onProgress) => client.diff(address, { onProgress })).catch(suggestLocal);
}

function suggestLocal(error: unknown): never {
  if (!(error instanceof ConnectionError)) throw error;
  throw new Error(`${error.message}\nName a server with --server, or do without one with --local.`);
}
