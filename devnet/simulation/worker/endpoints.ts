// The JSON-RPC endpoints: an honest node's answers, spoiled as the seed decides.
import { defined } from "../../../src/core/errors.ts";
import { DAY_MS, HOUR_MS } from "../../../src/core/time.ts";
import {
  type HttpReply,
  RPC_FAULTS,
  type RpcCall,
  type RpcFault,
  type RpcReply,
} from "../../faults/rpc-faults.ts";
import {
  EMPTY_LOG_PAGES,
  newerState,
  RECEIPTS_WITHOUT_LOGS,
  spoilAnswer,
  stuckTags,
  type WrongAnswer,
} from "../../faults/wrong-answers.ts";
import { type ChainName, endpointUrls } from "../controls.ts";
import type { FaultInjector } from "../fault-injector.ts";
import type { FaultKind } from "../fault-kinds.ts";
import type { Actor } from "./actor.ts";
import { answerAs, type NodeView, viewAt } from "./node-view.ts";
import type { Platform } from "./platform.ts";

interface Endpoint {
  chain: ChainName;
  position: number;
}

const ALL_FAULTS = Object.keys(RPC_FAULTS) as RpcFault[];

/** Limits, which refuse the same request every time. An endpoint has one of each group, or none. */
const LIMITS = [/^batch-/, /^logs-/].map((group) => ALL_FAULTS.filter((name) => group.test(name)));

/** What makes an endpoint of little use for as long as the storm lasts. */
const DEFECTS = ALL_FAULTS.filter((name) => /^(pruned-|wrong-chain)/.test(name));

/** Less than the time since the last close when the season is announced. */
const LONGEST_LAG_MS = 12 * HOUR_MS;

export async function answerRpc(actor: Actor, url: URL, body: string): Promise<HttpReply> {
  const { platform } = actor;
  const { injector } = platform;
  const chain = url.hostname.replace(".invalid", "") as ChainName;
  const endpoint = { chain, position: Number(url.pathname.slice(1)) };
  const sent: RpcCall | RpcCall[] = JSON.parse(body);
  const calls = [sent].flat();
  const request = `${actor.name} ${chain} ${endpoint.position} ${body}`;
  if (platform.conditions.isCutOff && injector.record("outage:endpoints", request)) return "reset";
  if (injector.injectsOutage("chain:down", chain)) return "reset";

  const faults = standingFaults(injector, endpoint);
  const served = faults.includes("wrong-chain") ? onOtherChain(endpoint) : endpoint;
  const view = viewOf(platform, served, request);
  let replies = withoutShortcuts(
    injector,
    endpoint,
    calls,
    await answerWrongly(actor, served, view, calls),
  );
  if (injector.draws("rpc:any", request)) faults.push(injector.pick(request, ALL_FAULTS));

  for (const fault of faults) {
    const spoiled = RPC_FAULTS[fault](calls, replies);
    if (!Array.isArray(spoiled) || !isSame(spoiled, replies))
      injector.record(`rpc:${fault}`, request);
    if (!Array.isArray(spoiled)) return spoiled;
    replies = spoiled;
  }
  return { status: 200, body: JSON.stringify(Array.isArray(sent) ? replies : (replies[0] ?? [])) };
}

/** The node's answers, with those of the seed's wrong answers that come with no error. */
async function answerWrongly(
  actor: Actor,
  endpoint: Endpoint,
  view: NodeView,
  calls: readonly RpcCall[],
) {
  const { injector } = actor.platform;
  const wrongs = calls.map((call) => wrongAnswerTo(actor, endpoint, call));
  const asked = calls.map((call, index) => wrongs[index]?.answer.call?.(call) ?? call);
  const replies = await answerAs(view, asked);
  return replies.map((reply, index): RpcReply => {
    const [wrong, call] = [wrongs[index], defined(calls[index])];
    if (wrong === undefined) return reply;
    injector.record(wrong.kind, JSON.stringify(call.params));
    return { jsonrpc: "2.0", id: reply.id, ...spoilAnswer(wrong.answer, call, reply) };
  });
}

function wrongAnswerTo({ platform, name }: Actor, endpoint: Endpoint, { method, params }: RpcCall) {
  const { injector, beginning, nowMs } = platform;
  if (!injector.isInjecting || endpoint.chain === "sepolia") return undefined;
  const mined = beginning[endpoint.chain];
  const blockDaysAgo = (days: number) => viewAt(mined, nowMs - days * DAY_MS, true).head;
  const request = `${name} ${endpoint.position} ${JSON.stringify(params)}`;
  const wrong = (kind: FaultKind, answer: WrongAnswer) => ({ kind, answer });

  if (method === "eth_getTransactionCount" && hasRole(injector, endpoint, "newer nonces")) {
    const oldest = blockDaysAgo(3);
    if (Number(params[1]) < oldest) return wrong("answer:newer-nonce", newerState(oldest));
  }
  // Only for jobs: a season that is announced on an old block rightly gets other terms.
  if (
    params[0] === "finalized" &&
    name.startsWith("job") &&
    hasRole(injector, endpoint, "old finalized")
  ) {
    return wrong("answer:old-finalized", stuckTags(blockDaysAgo(14)));
  }
  if (
    method === "eth_getTransactionReceipt" &&
    injector.draws("answer:receipt-without-logs", request)
  ) {
    return wrong("answer:receipt-without-logs", RECEIPTS_WITHOUT_LOGS);
  }
  if (method === "eth_getLogs" && injector.draws("answer:empty-log-page", request)) {
    return wrong("answer:empty-log-page", EMPTY_LOG_PAGES);
  }
  return undefined;
}

function standingFaults(injector: FaultInjector, endpoint: Endpoint): RpcFault[] {
  if (!injector.isInjecting) return [];
  const topic = `${endpoint.chain} ${endpoint.position}`;
  const groups = hasRole(injector, endpoint, "defective") ? [...LIMITS, DEFECTS] : LIMITS;
  return groups.flatMap((group) => {
    const choice = Math.floor(injector.standing(`${topic} ${group}`) * (group.length + 1));
    return group[choice] ?? [];
  });
}

/** At most one of a chain's endpoints has a role. */
function hasRole(injector: FaultInjector, { chain, position }: Endpoint, role: string): boolean {
  const choices = endpointUrls(chain).length + 1;
  return Math.floor(injector.standing(`${chain} ${role}`) * choices) === position;
}

function onOtherChain(endpoint: Endpoint): Endpoint {
  return { ...endpoint, chain: endpoint.chain === "ethereum" ? "base" : "ethereum" };
}

function viewOf(platform: Platform, endpoint: Endpoint, request: string): NodeView {
  const { injector, conditions, beginning, nowMs } = platform;
  const { chain } = endpoint;
  const base = conditions.orphans ?? beginning.base;
  const mined = { base, ethereum: beginning.ethereum, sepolia: conditions.sepolia }[chain];
  if (mined === conditions.orphans) injector.record("chain:base-reorg", chain);
  const current = viewAt(mined, nowMs, chain !== "sepolia");
  if (!injector.isInjecting || !hasRole(injector, endpoint, "lagging")) return current;
  // One URL may stand for several nodes, of which only some lag.
  const laggingShare = injector.standing(`${chain} nodes`) < 0.3 ? 1 : 0.5;
  if (injector.roll(`node for ${request}`) >= laggingShare) return current;

  // Squared, so that a lag of minutes is about as common as one of hours.
  const lagMs = LONGEST_LAG_MS * injector.standing(`${chain} lag`) ** 2;
  const lagging = viewAt(mined, nowMs - lagMs, current.isFixed);
  if (lagging.head < current.head) injector.record("chain:lagging-endpoint", chain);
  return lagging;
}

/** Few providers look a transaction up by its nonce. Without that, a history is found by search. */
function withoutShortcuts(
  injector: FaultInjector,
  { chain }: Endpoint,
  calls: readonly RpcCall[],
  replies: RpcReply[],
): RpcReply[] {
  if (injector.standing(`${chain} shortcuts`) < 0.5) return replies;
  return replies.map((reply, index) => {
    if (!defined(calls[index]).method.endsWith("BySenderAndNonce")) return reply;
    return { jsonrpc: "2.0", id: reply.id, error: { code: -32601, message: "method not found" } };
  });
}

function isSame(left: readonly RpcReply[], right: readonly RpcReply[]): boolean {
  return left.length === right.length && left.every((reply, index) => reply === right[index]);
}
