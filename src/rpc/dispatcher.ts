import { MAX_CONNECTIONS } from "../core/concurrency.ts";
import { BudgetSpentError, defined, UnavailableError } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import { SECOND_MS } from "../core/time.ts";
import type { Batch, BatchSender } from "./batch-sender.ts";
import type {
  BudgetPort,
  EndpointView,
  Lease,
  LeaseRequest,
  Observation,
  Report,
} from "./budget-messages.ts";
import type { CallGroup, CallQueue } from "./call-queue.ts";
import { chainLabel, type Lane, type ReadAllowance, type RpcCost, rpcSource } from "./reader.ts";
import { hasRoomFor, holdBytes } from "./reply-sizes.ts";
import { type Route, routeGroup } from "./retry.ts";

export interface DispatcherParts {
  chainId: number;
  runtime: Runtime;
  allowance: ReadAllowance;
  cost: RpcCost;
  queue: CallQueue;
  link: BudgetLink;
  sender: BatchSender;
}

const MEMORY_POLL_MS = 20;
/** Jitter, so that the same reader does not always win after a shared wait. */
const WAIT_JITTER_MS = 10;
/** A sleep cannot be cancelled, and a long one would keep a finished process alive. */
const LONGEST_SLEEP_MS = 1000;

/** Empties a reader's queue as fast as its allowance, the budget, connections and memory permit. */
export class Dispatcher {
  readonly #parts: DispatcherParts;
  readonly #deadlineMs: number;
  readonly #requests = new Set<Promise<void>>();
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
    for (let group = queue.head(); group || this.#requests.size > 0; group = queue.head()) {
      try {
        await (group ? this.#step(group) : this.#nextEvent());
      } catch (error) {
        queue.failAll(error);
      }
    }
    this.#isRunning = false;
  }

  async #step(group: CallGroup): Promise<void> {
    const { link, sender, allowance, runtime } = this.#parts;
    if (this.#requests.size >= MAX_CONNECTIONS) return this.#nextEvent();
    if (link.isStale) return link.sync();
    const route = routeGroup(group, link.views);
    if (route.type !== "send") return this.#conclude(group, route);

    const callsLeft = this.#callsLeft();
    const nowMs = runtime.pacingMs();
    const ready = route.endpoints.filter((endpoint) => backOffMs(group, endpoint, nowMs) === 0);
    const grant = link.grantFor(ready);
    // Checks memory before asking for a lease, since leased calls that cannot be sent are wasted.
    const endpoint = grant?.endpoint ?? defined(route.endpoints[0]);
    const batch = sender.plan(group, endpoint, defined(link.views[endpoint]), grant?.calls);
    if (!hasRoomFor(batch.bytes, allowance.lane, nowMs)) return this.#nextEvent(MEMORY_POLL_MS);
    if (grant === undefined) return this.#lease(group, route.endpoints, callsLeft);

    const request = this.#launch(batch, group);
    if (batch.goesAlone) await request;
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

  async #lease(group: CallGroup, endpoints: number[], callsLeft: number): Promise<void> {
    const { link, sender, queue, allowance, runtime, chainId } = this.#parts;
    const freeConnections = MAX_CONNECTIONS - this.#requests.size;
    const batches = endpoints.map((at) => sender.plan(group, at, defined(link.views[at])));
    const offers = batches.map(({ endpoint, cost, goesAlone }) => ({
      endpoint,
      notBeforeMs: backOffMs(group, endpoint, runtime.pacingMs()),
      callsAtOnce: goesAlone ? cost : cost * freeConnections,
    }));
    const calls = Math.min(
      callsLeft,
      Math.max(queue.callCount, ...batches.map(({ cost }) => cost)),
    );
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
    while (runtime.pacingMs() < untilMs && queue.head() === group && !link.hasUnreported) {
      await this.#nextEvent(Math.min(LONGEST_SLEEP_MS, Math.ceil(untilMs - runtime.pacingMs())));
    }
  }

  #launch(batch: Batch, group: CallGroup): Promise<void> {
    const { link, sender, runtime } = this.#parts;
    const calls = group.calls.splice(0, batch.count);
    const reads = new Set(calls.map((call) => call.pending));
    const release = holdBytes(batch.bytes, runtime.pacingMs());
    link.spend(batch.cost);
    for (const pending of reads) pending.onSent();
    const request = sender
      .send(batch, { calls: [...calls], retry: group.retry })
      .catch((error) => {
        for (const pending of reads) pending.fail(error);
      })
      .finally(() => {
        release();
        this.#requests.delete(request);
        for (const pending of reads) pending.onReturned();
        this.#wake();
      });
    this.#requests.add(request);
    return request;
  }

  #conclude(group: CallGroup, route: Exclude<Route, { type: "send" }>): void {
    for (const { request, pending, index } of group.calls.splice(0)) {
      if (route.type === "unsupported") pending.answer(index, () => request.onUnsupported?.());
      else if (route.type === "too-wide") {
        pending.answer(index, () => request.logRange?.onTooWide(route.maxBlocks));
      } else if (!pending.failure) {
        const isTooLarge = route.failures.some(({ kind }) => kind === "reply-too-large");
        const error = isTooLarge ? request.onTooLarge?.() : undefined;
        pending.fail(error ?? unavailable(this.#parts.chainId, request.method, route.failures));
      }
    }
  }

  /** Until a batch returns, a read is added, or the time has passed. */
  #nextEvent(timeoutMs?: number): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      if (timeoutMs !== undefined) void this.#parts.runtime.sleep(timeoutMs).then(resolve);
    });
  }
}

function backOffMs({ retry }: CallGroup, endpoint: number, nowMs: number): number {
  return Math.max(0, (retry.attempts.get(endpoint)?.retryAtMs ?? 0) - nowMs);
}

function unavailable(chainId: number, method: string, failures: readonly { cause: string }[]) {
  const causes = failures.map(({ cause }, position) => `endpoint ${position + 1} ${cause}`);
  const why = causes.join("; ") || "no endpoint is set";
  const message = `No ${chainLabel(chainId)} RPC endpoint could answer ${method}: ${why}`;
  return new UnavailableError(rpcSource(chainId), message);
}

const VIEWS_LAST_MS = 10 * SECOND_MS;

/** A reader's side of the budget: the calls that it holds, and what it has yet to report. */
export class BudgetLink {
  views: EndpointView[] = [];
  /** Each is a subrequest when the budget is a Durable Object. */
  exchanges = 0;
  readonly #budget: BudgetPort;
  readonly #runtime: Runtime;
  #grant: { endpoint: number; lane: Lane; calls: number; untilMs: number } | undefined;
  #observations: { seen: Omit<Observation, "ageMs">; atMs: number }[] = [];
  #isPlanOutdated = false;
  #viewedAtMs = -Infinity;

  constructor(budget: BudgetPort, runtime: Runtime) {
    this.#budget = budget;
    this.#runtime = runtime;
  }

  /**
   * Ordinary answers are reported with the next lease. Anything else makes the plan stale at once.
   */
  observe(seen: Omit<Observation, "ageMs">): void {
    this.#observations.push({ seen, atMs: this.#runtime.pacingMs() });
    const isRecovery = seen.answered > 0 && this.views[seen.endpoint]?.isDown;
    if (seen.failure || seen.learned || seen.isChainChecked || isRecovery)
      this.#isPlanOutdated = true;
  }

  get isStale(): boolean {
    return this.#isPlanOutdated || this.#runtime.pacingMs() - this.#viewedAtMs > VIEWS_LAST_MS;
  }

  get hasUnreported(): boolean {
    return this.#isPlanOutdated || (this.#grant?.calls ?? 0) > 0;
  }

  /** The current grant, if it is for one of these endpoints and nothing has changed since. */
  grantFor(endpoints: readonly number[]): { endpoint: number; calls: number } | undefined {
    const grant = this.#grant;
    if (!grant || grant.calls <= 0 || this.#isPlanOutdated) return undefined;
    const isValid = this.#runtime.pacingMs() <= grant.untilMs;
    return isValid && endpoints.includes(grant.endpoint) ? grant : undefined;
  }

  spend(calls: number): void {
    if (this.#grant) this.#grant.calls -= calls;
  }

  async sync(): Promise<void> {
    this.#see(await this.#budget.report(this.#takeReport()));
  }

  async lease(request: LeaseRequest): Promise<Lease> {
    const { lease, views } = await this.#budget.lease(request, this.#takeReport());
    this.#see(views);
    if (lease.type === "granted") {
      const untilMs = this.#runtime.pacingMs() + lease.validForMs;
      this.#grant = { endpoint: lease.endpoint, lane: request.lane, calls: lease.calls, untilMs };
    }
    return lease;
  }

  #see(views: EndpointView[]): void {
    this.views = views;
    this.#viewedAtMs = this.#runtime.pacingMs();
  }

  #takeReport(): Report {
    const nowMs = this.#runtime.pacingMs();
    const report = {
      observations: this.#observations.map(({ seen, atMs }) => ({ ...seen, ageMs: nowMs - atMs })),
      unspentCalls: this.#grant?.calls ?? 0,
      unspentOf: this.#grant && { endpoint: this.#grant.endpoint, lane: this.#grant.lane },
    };
    this.#observations = [];
    this.#grant = undefined;
    this.#isPlanOutdated = false;
    this.exchanges += 1;
    return report;
  }
}
