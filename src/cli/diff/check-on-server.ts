import { SECOND_MS } from "../../core/time.ts";
import type { Address } from "../../protocol/address.ts";
import { checkDiffRoute, type Diff, getDiffRoute } from "../../protocol/diff.ts";
import { callRoute } from "../../sdk/call-route.ts";
import { ConnectionError } from "../../sdk/errors.ts";
import { type Io, warn } from "../io.ts";
import { withProgress } from "../progress.ts";

const POLL_MS = SECOND_MS / 2;

export async function checkOnServer(io: Io, address: Address, url: string): Promise<Diff> {
  warn(io, `Asking ${new URL(url).origin}. The baseline is that server's, shared by everyone.`);
  const connection = { url, fetch: io.runtime.fetch, sleep: io.runtime.sleep };
  const request = { params: { address } };
  let reply = await callRoute(connection, checkDiffRoute, request).catch(suggestLocal);

  return withProgress(io, async (onProgress) => {
    for (;;) {
      // While a job reads, GET still shows the check before it.
      if (reply.status === 200 && reply.body.job === undefined) return reply.body;
      const job = reply.status === 202 ? reply.body : reply.body.job;
      if (job?.progress) onProgress(job.progress);
      await io.runtime.sleep(POLL_MS);
      reply = await callRoute(connection, getDiffRoute, request);
    }
  });
}

function suggestLocal(error: unknown): never {
  if (!(error instanceof ConnectionError)) throw error;
  throw new Error(`${error.message}\nName a server with --server, or do without one with --local.`);
}
