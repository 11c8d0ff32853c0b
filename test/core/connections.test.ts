import { expect, onTestFinished, test } from "vitest";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { sharingConnections } from "../../src/core/concurrency.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import { nonceAt } from "../../src/rpc/requests.ts";
import { addressNumber } from "../support/gradings.ts";
import { testRuntime } from "../support/runtime.ts";

test("readers that share an invocation never hold more than six connections between them", async () => {
  const node = await startRpcProxy(() => ({ result: "0x1" }), { latencyMs: 30 });
  onTestFinished(node.stop);
  const runtime = sharingConnections(testRuntime());
  const requests = Array.from({ length: 60 }, (_, n) => nonceAt(addressNumber(n), 1));
  const reads = [1, 2, 3, 4].map(() =>
    openLocalReader({ chainId: 1, urls: [`${node.url}#batch=5`], runtime }).readAll(requests),
  );
  expect((await Promise.all(reads)).flat()).toEqual(Array(240).fill(1));
  expect(node.peakConnections).toBeLessThanOrEqual(6);
});
