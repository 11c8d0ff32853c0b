import { BudgetSpentError, defined, UnavailableError } from "../../../core/errors.ts";
import type { Runtime } from "../../../core/runtime.ts";
import type { ReadAllowance, RpcCost } from "../reader.ts";
import { chainLabel, rpcSource } from "../source-name.ts";
import type { BudgetLink } from "./budget-link.ts";
import { hasRoomFor, holdBytes } from "./bytes-in-flight.ts";
import type { Courier, Trip } from "./courier.ts";
import type { Parcel, ParcelQueue } from "./parcel.ts";
import { type Route, routeParcel } from "./route.ts";

export interface DispatcherParts {
  chainId: number;
  runtime: Runtime;
  allowance: ReadAllowance;
  cost: RpcCost;
  queue: ParcelQueue;
  link: BudgetLink;
  courier: Courier;
}

/** A Worker's invocation may wait on no more. */
const MAX_CONNECTIONS = 6;
const MEMORY_POLL_MS = 20;
/** So that readers told the same wait take turns at winning it. */
const WAIT_JITTER_MS = 10;
/** A sleep cannot be cancelled, and a long one would keep a finished process alive. */
const LONGEST_SLEEP_MS = 1000;

/** Empties a reader's queue as fast as its allowance, the budget, connections and memory permit. */
export class Dispatcher {
  readonly #parts: DispatcherParts;
  readonly #deadlineMs: number;
  readonly #trips = new Set<Promise<void>>();
  #isRunning = false;
  #wake = () => {};

  constructor(parts: DispatcherParts) {
    this.#parts = parts;
    this.#deadlineMs = parts.runtime.pacingMs() + (parts.allowance.maxMs ?? Infinity);
  }

  /** Call after adding to the queue. */
  start(): void {
    this.#wake();
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    const { queue } = this.#parts;
    this.#isRunning = true;
    // Reads that start together share a batch.
    await Promise.resolve();
    for (let parcel = queue.head(); parcel || this.#trips.size > 0; parcel = queue.head()) {
      try {
        await (parcel ? this.#step(parcel) : this.#nextEvent());
      } catch (error) {
        queue.failAll(error);
      }
    }
    this.#isRunning = false;
  }

  async #step(parcel: Parcel): Promise<void> {
    const { link, courier, allowance, runtime } = this.#parts;
    if (this.#trips.size >= MAX_CONNECTIONS) return this.#nextEvent();
    if (link.isStale) return link.sync();
    const route = routeParcel(parcel, link.views);
    if (route.type !== "send") return this.#conclude(parcel, route);

    const callsLeft = this.#callsLeft();
    const nowMs = runtime.pacingMs();
    const ready = route.endpoints.filter((endpoint) => backOffMs(parcel, endpoint, nowMs) === 0);
    const grant = link.grantFor(ready);
    // Memory is looked at before a lease too, since calls that cannot leave are wasted.
    const endpoint = grant?.endpoint ?? defined(route.endpoints[0]);
    const trip = courier.plan(parcel, endpoint, defined(link.views[endpoint]), grant?.calls);
    if (!hasRoomFor(trip.bytes, allowance.lane, nowMs)) return this.#nextEvent(MEMORY_POLL_MS);
    if (grant === undefined) return this.#lease(parcel, route.endpoints, callsLeft);

    const flight = this.#launch(trip, parcel);
    if (trip.goesAlone) await flight;
  }

  /** Throws once the allowance is used up. */
  #callsLeft(): number {
    const { allowance, cost, link, runtime } = this.#parts;
    const { maxCalls = Infinity, maxSubrequests = Infinity } = allowance;
    if (runtime.pacingMs() >= this.#deadlineMs)
      throw new BudgetSpentError("This turn's time is up");
    if (cost.calls >= maxCalls || cost.httpRequests + link.exchanges >= maxSubrequests) {
      throw new BudgetSpentError("This turn's RPC calls are used up");
    }
    return maxCalls - cost.calls;
  }

  async #lease(parcel: Parcel, endpoints: number[], callsLeft: number): Promise<void> {
    const { link, courier, queue, allowance, runtime, chainId } = this.#parts;
    const freeConnections = MAX_CONNECTIONS - this.#trips.size;
    const trips = endpoints.map((at) => courier.plan(parcel, at, defined(link.views[at])));
    const offers = trips.map(({ endpoint, cost, goesAlone }) => ({
      endpoint,
      notBeforeMs: backOffMs(parcel, endpoint, runtime.pacingMs()),
      callsAtOnce: goesAlone ? cost : cost * freeConnections,
    }));
    const calls = Math.min(callsLeft, Math.max(queue.callCount, ...trips.map(({ cost }) => cost)));
    const lease = await link.lease({ lane: allowance.lane, calls, offers });
    if (lease.type === "granted") return;
    if (lease.type === "spent") {
      const message = `Today's budget of ${chainLabel(chainId)} RPC calls is spent`;
      throw new BudgetSpentError(message, lease.retryAfterMs);
    }

    const untilMs = runtime.pacingMs() + lease.waitMs + WAIT_JITTER_MS * runtime.random();
    if (untilMs >= this.#deadlineMs) {
      throw new BudgetSpentError(
        `${chainLabel(chainId)}'s endpoints are busy`,
        Math.ceil(lease.waitMs),
      );
    }
    while (runtime.pacingMs() < untilMs && queue.head() === parcel && !link.hasUnreported) {
      await this.#nextEvent(Math.min(LONGEST_SLEEP_MS, Math.ceil(untilMs - runtime.pacingMs())));
    }
  }

  #launch(trip: Trip, parcel: Parcel): Promise<void> {
    const { link, courier, runtime } = this.#parts;
    const calls = parcel.calls.splice(0, trip.count);
    const readings = new Set(calls.map((call) => call.reading));
    const release = holdBytes(trip.bytes, runtime.pacingMs());
    link.spend(trip.cost);
    for (const reading of readings) reading.depart();
    const flight = courier
      .carry(trip, { calls: [...calls], past: parcel.past })
      .catch((error) => {
        for (const reading of readings) reading.fail(error);
      })
      .finally(() => {
        release();
        this.#trips.delete(flight);
        for (const reading of readings) reading.arrive();
        this.#wake();
      });
    this.#trips.add(flight);
    return flight;
  }

  #conclude(parcel: Parcel, route: Exclude<Route, { type: "send" }>): void {
    for (const { request, reading, index } of parcel.calls.splice(0)) {
      if (route.type === "unsupported") reading.answer(index, () => request.onUnsupported?.());
      else if (route.type === "too-wide") {
        reading.answer(index, () => request.logRange?.onTooWide(route.maxBlocks));
      } else if (!reading.failure) {
        reading.fail(unavailable(this.#parts.chainId, request.method, route.failures));
      }
    }
  }

  /** Until a trip returns, a read is added, or the time has passed. */
  #nextEvent(timeoutMs?: number): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      if (timeoutMs !== undefined) void this.#parts.runtime.sleep(timeoutMs).then(resolve);
    });
  }
}

function backOffMs({ past }: Parcel, endpoint: number, nowMs: number): number {
  return Math.max(0, (past.attempts.get(endpoint)?.retryAtMs ?? 0) - nowMs);
}

function unavailable(chainId: number, method: string, failures: readonly { cause: string }[]) {
  const causes = failures.map(({ cause }, position) => `endpoint ${position + 1} ${cause}`);
  const why = causes.join("; ") || "no endpoint is set";
  const message = `No ${chainLabel(chainId)} RPC endpoint could answer ${method}: ${why}`;
  return new UnavailableError(rpcSource(chainId), message);
}
