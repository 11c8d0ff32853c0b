// The portal: the stand-in's answers for the finalized blocks, spoiled as the seed decides.
import { defined } from "../../../src/core/errors.ts";
import { type Hex, sha256Hex } from "../../../src/core/hash.ts";
import { ENTRY_POINTS, TOPICS } from "../../../src/history/events.ts";
import { topicOf } from "../../../src/history/log.ts";
import type { HttpReply } from "../../faults/rpc-faults.ts";
import { createPortalDataset, type PortalFaults } from "../../stand-ins/portal-dataset.ts";
import type { IndexedChain } from "../controls.ts";
import type { Actor } from "./actor.ts";
import { viewAt } from "./node-view.ts";

export async function answerIndex(
  { platform, name }: Actor,
  url: URL,
  body: string,
): Promise<HttpReply> {
  const { injector, beginning, conditions, nowMs } = platform;
  const chainName = url.pathname.split("/")[2] as "base" | "ethereum";
  const request = `${name} ${chainName} ${body}`;
  if (conditions.isCutOff && injector.record("outage:endpoints", request)) return "reset";

  const chain = beginning.indexed[chainName];
  const { finalized } = viewAt(beginning[chainName], nowMs, true);
  const portal = createPortalDataset({
    readHead: () => finalized,
    readBlocks: (from, to) => chain.blocks.slice(from, to + 1),
  });
  const omissions = (["sent", "safe", "usdc"] as const).filter(
    (kind) => chain.omissible[kind] && injector.injects(`index:omits-${kind}`, request),
  );
  const faults: PortalFaults = { omitted: omissions.map((kind) => defined(chain.omissible[kind])) };
  if (injector.injectsOutage("index:lags", chainName)) faults.lagBlocks = 2;
  if (injector.injects("index:ends-early", request)) faults.maxLines = 2;
  if (injector.injects("index:overloaded", request))
    faults.overload = { requests: 1, retryAfterSeconds: 2 };
  if (injector.injects("index:invents", request))
    faults.invented = [inventedOperation(chain, finalized)];
  portal.faults = faults;

  const response = await portal.fetch(new Request(url, { method: "POST", body }));
  const headers = Object.fromEntries(response.headers);
  return { status: response.status, headers, body: await response.text() };
}

function inventedOperation({ inventedSender }: IndexedChain, blockNumber: number) {
  const hash = sha256Hex("no such operation");
  const log = {
    address: defined(ENTRY_POINTS[1]),
    topics: [TOPICS.userOperation, hash, topicOf(inventedSender), hash],
    data: `0x${"00".repeat(128)}` as Hex,
    transactionHash: hash,
    transactionIndex: 0,
    logIndex: 0,
  };
  return { blockNumber, logs: [log] };
}
