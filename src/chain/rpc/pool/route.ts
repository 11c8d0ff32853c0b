import { defined } from "../../../core/errors.ts";
import { SECOND_MS } from "../../../core/time.ts";
import type { EndpointView } from "../budget/types.ts";
import type { RpcRequest } from "../reader.ts";
import { type Failure, failure, isOutage } from "./failure.ts";
import { type Parcel, shortcutOf } from "./parcel.ts";

export type Route =
  | { type: "send"; endpoints: number[] }
  | { type: "unsupported" }
  | { type: "too-wide"; maxBlocks: number }
  /** One failure for each endpoint. */
  | { type: "fail"; failures: Failure[] };

/** Long enough for a quota that is counted by the minute. */
export const LONGEST_WAIT_MS = 70 * SECOND_MS;

const STATE_METHODS = ["eth_call", "eth_getBalance", "eth_getCode", "eth_getTransactionCount"];

/** The block whose state a request reads, when it names one by number. */
export function stateBlockOf({ method, params }: RpcRequest<unknown>): number | undefined {
  const block = STATE_METHODS.includes(method) ? Number(params[1]) : Number.NaN;
  return Number.isNaN(block) ? undefined : block;
}

export function logSpanOf({ logRange }: RpcRequest<unknown>): number {
  return logRange ? logRange.toBlock - logRange.fromBlock + 1 : 0;
}

/** Which endpoints may be asked for a parcel, or how it ends when none may. */
export function routeParcel(parcel: Parcel, views: readonly EndpointView[]): Route {
  const { request } = defined(parcel.calls[0]);
  const endpoints = views.map((view, position) => {
    const tried = parcel.past.attempts.get(position);
    const bar = tried?.retryAtMs === Infinity ? tried.failure : knownBar(request, view);
    return { position, view, bar };
  });
  const open = endpoints.filter(({ bar }) => bar === undefined);
  const healthy = open.filter(({ view }) => !view.isDown);

  // A request with another way forward takes it, rather than wait on endpoints that are down.
  if (healthy.length === 0) {
    const barred = endpoints.flatMap(({ view, bar }) => (bar ? [{ view, bar }] : []));
    const maxBlocks = Math.max(0, ...barred.map(({ view, bar }) => narrower(request, view, bar)));
    if (maxBlocks > 0) return { type: "too-wide", maxBlocks };
    const isDeclined = barred.some(({ bar }) => !isOutage(bar) && bar.kind !== "throttled");
    if (request.onUnsupported && isDeclined) return { type: "unsupported" };
    if (open.length === 0) return { type: "fail", failures: barred.map(({ bar }) => bar) };
  }

  const block = stateBlockOf(request) ?? Infinity;
  const archives = open.filter(({ view }) => block > (view.lacksStateAt ?? -1));
  const chosen = archives.some(({ view }) => !view.isDown) ? archives : open;
  return { type: "send", endpoints: chosen.map(({ position }) => position) };
}

/** What is known to stop a request at an endpoint, without asking. */
function knownBar(request: RpcRequest<unknown>, view: EndpointView): Failure | undefined {
  const shortcut = shortcutOf(request);
  if (shortcut && view.shortcuts?.[shortcut] === false) return failure("unsupported");
  if (logSpanOf(request) > (view.logs ?? Infinity)) return failure("log-range");
  if (view.pausedForMs <= LONGEST_WAIT_MS) return undefined;
  return failure("throttled", `it asks for a wait of ${Math.ceil(view.pausedForMs / SECOND_MS)} s`);
}

/** The span worth trying after this refusal, or 0 when a narrower range would not help. */
function narrower(request: RpcRequest<unknown>, view: EndpointView, { kind }: Failure): number {
  const span = logSpanOf(request);
  if (kind === "log-range" && view.logs !== undefined && view.logs < span) return view.logs;
  return kind === "log-range" || kind === "reply-too-large" ? Math.floor(span / 2) : 0;
}
