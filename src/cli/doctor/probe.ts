import { defined } from "../../core/errors.ts";
import type { Runtime } from "../../core/runtime.ts";
import { SECOND_MS } from "../../core/time.ts";
import type { Endpoint } from "../../rpc/endpoint.ts";
import type { Failure, FailureKind } from "../../rpc/failure.ts";
import { type Outcome, postBatch } from "../../rpc/post-batch.ts";
import type { RpcRequest } from "../../rpc/reader.ts";
import { MAX_REPLY_BYTES } from "../../rpc/reply-sizes.ts";

/** Asks one endpoint directly. A pool would work around the very faults that are to be shown. */
export type Probe = <T>(request: RpcRequest<T>, batchSize?: number) => Promise<Outcome<T>>;

const LIMITS = { timeoutMs: 10 * SECOND_MS, maxBytes: MAX_REPLY_BYTES };
const TRIES = 3;
const MAY_PASS: readonly FailureKind[] = ["throttled", "unreachable", "lagging", "left-out"];

export function createProbe(runtime: Runtime, endpoint: Endpoint): Probe {
  const { rate } = endpoint.limits;
  return async <T>(request: RpcRequest<T>, batchSize = 1) => {
    for (let tried = 1; ; tried++) {
      if (rate !== undefined) await runtime.sleep((batchSize / rate) * SECOND_MS);
      const { outcomes } = await postBatch(
        runtime,
        endpoint,
        Array(batchSize).fill(request),
        LIMITS,
      );
      const outcome = defined(outcomes.find((each) => "failure" in each) ?? outcomes[0]);
      if ("answer" in outcome || !mayPass(outcome.failure) || tried === TRIES) {
        return outcome as Outcome<T>;
      }
      await runtime.sleep(tried * SECOND_MS);
    }
  };
}

/** Whether the failure may be temporary, and so says nothing of what the endpoint supports. */
export function mayPass({ kind }: Failure): boolean {
  return MAY_PASS.includes(kind);
}
