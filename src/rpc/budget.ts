import { defined } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import { DAY_MS, isoDate, SECOND_MS } from "../core/time.ts";
import type {
  BudgetPort,
  EndpointView,
  Lease,
  LeaseReply,
  LeaseRequest,
  Offer,
  Report,
} from "./budget-messages.ts";
import type { Endpoint, StatedLimits } from "./endpoint.ts";
import {
  applyObservation,
  type EndpointState,
  forgetStale,
  rateOf,
  viewOf,
} from "./endpoint-state.ts";
import { LANES, type Lane } from "./reader.ts";

export interface SavedBudget {
  version: 1;
  day: string;
  callsToday: number;
  /** By `Endpoint.id`, so that reordering the endpoints loses nothing. */
  endpoints: Record<string, EndpointState>;
  /** Every call so far, by the same id. */
  totals?: Record<string, LaneCalls>;
}

type LaneCalls = Partial<Record<Lane, number>>;

export interface BudgetUsage {
  callsToday: number;
  callsByEndpoint: LaneCalls[];
}

export interface BudgetOptions {
  endpoints: readonly Endpoint[];
  runtime: Pick<Runtime, "now" | "pacingMs">;
  dailyCalls?: number;
  saved?: SavedBudget;
}

interface Tracked {
  id: string;
  stated: StatedLimits;
  state: EndpointState;
  totals: LaneCalls;
  /** Calls in `totals` that were never sent. A total must not fall, so later leases use these up. */
  unspent: LaneCalls;
  granted: CallWindow;
  grantedToBacklog: CallWindow;
  answered: CallWindow;
  /** Until when each lane keeps the lanes below it off this endpoint, if it is paced. */
  claimedUntilMs: Record<Lane, number>;
}

/** The share of the day's calls at which each lane stops. */
export const DAILY_SHARE: Record<Lane, number> = {
  closes: Infinity,
  light: 1,
  people: 1,
  backlog: 0.8,
};

/** The backlog goes before people while its recent share of a paced endpoint is below this. */
const BACKLOG_SHARE = { ofRate: 0.2, overSeconds: 10 };
const LANES_WHILE_BACKLOG_IS_OWED: readonly Lane[] = ["closes", "backlog", "light", "people"];

const BULK = { calls: 1000, validForMs: 5 * SECOND_MS };
/**
 * A grant on a paced endpoint expires, since calls sent late would exceed the next second's rate.
 */
const PACED_VALID_FOR_MS = 250;
/** Covers a reader's round trip, so that a lower lane does not slip in between its rounds. */
const CLAIM_MS = SECOND_MS;
/** An endpoint that is down is tried when the others would take this much longer. */
const DOWN_HANDICAP_MS = 3 * SECOND_MS;

/**
 * Shares one chain's endpoints among all its readers. It never waits or reserves: a reader is
 * granted calls now or told when to ask again, so background work cannot queue ahead of a person.
 */
export class EndpointBudget implements BudgetPort {
  readonly #runtime: BudgetOptions["runtime"];
  readonly #dailyCalls: number;
  readonly #endpoints: Tracked[];
  #day: string;
  #callsToday: number;

  constructor({ endpoints, runtime, dailyCalls = Infinity, saved }: BudgetOptions) {
    this.#runtime = runtime;
    this.#dailyCalls = dailyCalls;
    this.#day = saved?.day ?? "";
    this.#callsToday = saved?.callsToday ?? 0;
    this.#endpoints = endpoints.map(({ id, limits }) => ({
      id,
      stated: limits,
      state: saved?.endpoints[id] ?? {},
      totals: saved?.totals?.[id] ?? {},
      unspent: {},
      granted: new CallWindow(),
      grantedToBacklog: new CallWindow(),
      answered: new CallWindow(),
      claimedUntilMs: { closes: 0, light: 0, people: 0, backlog: 0 },
    }));
  }

  report({ observations, unspentCalls, unspentOf }: Report): EndpointView[] {
    const nowMs = this.#advance();
    this.#callsToday = Math.max(0, this.#callsToday - unspentCalls);
    if (unspentOf) {
      const { unspent } = this.#endpoint(unspentOf.endpoint);
      unspent[unspentOf.lane] = (unspent[unspentOf.lane] ?? 0) + unspentCalls;
    }
    for (const seen of observations) {
      const { state, granted, answered } = this.#endpoint(seen.endpoint);
      const atMs = nowMs - seen.ageMs;
      answered.add(atMs, seen.answered);
      const answeredInLastSecond = seen.failure ? answered.countSince(atMs - SECOND_MS) : 0;
      // A first refusal may be a one-off, so its calls are refunded and can be retried within the
      // second.
      const isFirstRefusal = seen.failure?.kind === "throttled" && !state.throttling;
      if (isFirstRefusal) granted.refund(seen.sent - seen.answered);
      applyObservation(state, seen, { atMs, answeredInLastSecond });
    }
    return this.#endpoints.map(({ state, stated }) => viewOf(state, stated, nowMs));
  }

  lease(request: LeaseRequest, report: Report): LeaseReply {
    const views = this.report(report);
    return { views, lease: this.#decide(request, views) };
  }

  save(): SavedBudget {
    this.#advance();
    const endpoints = Object.fromEntries(this.#endpoints.map(({ id, state }) => [id, state]));
    const totals = Object.fromEntries(this.#endpoints.map(({ id, totals }) => [id, totals]));
    return { version: 1, day: this.#day, callsToday: this.#callsToday, endpoints, totals };
  }

  usage(): BudgetUsage {
    this.#advance();
    return {
      callsToday: this.#callsToday,
      callsByEndpoint: this.#endpoints.map(({ totals }) => totals),
    };
  }

  #decide({ lane, calls, offers }: LeaseRequest, views: EndpointView[]): Lease {
    const stopAt = lane === "closes" ? Infinity : Math.floor(DAILY_SHARE[lane] * this.#dailyCalls);
    const wanted = Math.min(calls, BULK.calls, stopAt - this.#callsToday);
    if (wanted <= 0)
      return { type: "spent", retryAfterMs: DAY_MS - (this.#runtime.now() % DAY_MS) };

    const nowMs = this.#runtime.pacingMs();
    const slots = offers.map((offer) => {
      const { pausedForMs, isDown } = defined(views[offer.endpoint]);
      const room = this.#roomAt(offer, lane, wanted, nowMs);
      const waitMs = Math.max(room.waitMs, pausedForMs, offer.notBeforeMs);
      const rankMs = waitMs + (isDown ? DOWN_HANDICAP_MS : 0);
      return { ...room, endpoint: offer.endpoint, waitMs, rankMs };
    });
    const best = slots.reduce((first, next) => (next.rankMs < first.rankMs ? next : first));
    const { granted, grantedToBacklog, claimedUntilMs } = this.#endpoint(best.endpoint);
    claimedUntilMs[lane] = Math.max(claimedUntilMs[lane], nowMs + best.waitMs + CLAIM_MS);
    if (best.waitMs > 0) return { type: "wait", waitMs: best.waitMs };

    if (best.isPaced) granted.add(nowMs, best.calls);
    if (best.isPaced && lane === "backlog") grantedToBacklog.add(nowMs, best.calls);
    this.#count(best.endpoint, lane, best.calls);
    const validForMs = best.isPaced ? PACED_VALID_FOR_MS : BULK.validForMs;
    return { type: "granted", endpoint: best.endpoint, calls: best.calls, validForMs };
  }

  #count(endpoint: number, lane: Lane, calls: number): void {
    const { totals, unspent } = this.#endpoint(endpoint);
    const alreadyCounted = Math.min(calls, unspent[lane] ?? 0);
    unspent[lane] = (unspent[lane] ?? 0) - alreadyCounted;
    totals[lane] = (totals[lane] ?? 0) + calls - alreadyCounted;
    this.#callsToday += calls;
  }

  #roomAt(offer: Offer, lane: Lane, wanted: number, nowMs: number) {
    const { state, stated, granted, grantedToBacklog, claimedUntilMs } = this.#endpoint(
      offer.endpoint,
    );
    const rate = rateOf(state, stated);
    if (rate === undefined) return { isPaced: false, waitMs: 0, calls: wanted };

    const { waitMs, calls } = granted.nextRoom(rate, Math.min(wanted, offer.callsAtOnce), nowMs);
    const { ofRate, overSeconds } = BACKLOG_SHARE;
    const backlogCalls = grantedToBacklog.countSince(nowMs - overSeconds * SECOND_MS);
    const order = backlogCalls < ofRate * rate * overSeconds ? LANES_WHILE_BACKLOG_IS_OWED : LANES;
    const higherLanes = order.slice(0, order.indexOf(lane));
    const claimsMs = higherLanes.map((higher) => claimedUntilMs[higher] - nowMs);
    return { isPaced: true, waitMs: Math.max(waitMs, ...claimsMs), calls };
  }

  /** Starts a new day's count and drops old knowledge. Returns the pacing clock's time. */
  #advance(): number {
    const today = isoDate(this.#runtime.now());
    if (today !== this.#day) this.#callsToday = 0;
    this.#day = today;
    const nowMs = this.#runtime.pacingMs();
    for (const { state } of this.#endpoints) forgetStale(state, nowMs);
    return nowMs;
  }

  #endpoint(position: number): Tracked {
    return defined(this.#endpoints[position], "a configured endpoint");
  }
}

/** Calls reach an endpoint a little unevenly, so its second is counted as slightly longer. */
const MARGIN = 1.05;
/** The window of the slowest rate worth pacing. */
const MEMORY_MS = 60 * SECOND_MS;

/** Recent calls, so that no second holds more than a rate allows. */
class CallWindow {
  #entries: { atMs: number; calls: number }[] = [];

  add(atMs: number, calls: number): void {
    while (this.#entries[0] && this.#entries[0].atMs < atMs - MEMORY_MS) this.#entries.shift();
    this.#entries.push({ atMs, calls });
  }

  /** Takes back calls that the endpoint refused, and so did not count. */
  refund(calls: number): void {
    let owed = calls;
    for (let last = this.#entries.at(-1); last && owed > 0; last = this.#entries.at(-1)) {
      const taken = Math.min(owed, last.calls);
      last.calls -= taken;
      owed -= taken;
      if (last.calls === 0) this.#entries.pop();
    }
  }

  countSince(sinceMs: number): number {
    return this.#since(sinceMs).reduce((sum, entry) => sum + entry.calls, 0);
  }

  /** How long until calls may go at `rate` a second, and how many of those wanted may go then. */
  nextRoom(rate: number, wanted: number, nowMs: number): { waitMs: number; calls: number } {
    const capacity = Math.max(1, Math.floor(rate));
    const windowMs = Math.ceil(Math.max(1, 1 / rate) * SECOND_MS * MARGIN);
    // Waits for room for several calls. Using each free slot at once would make batches ever
    // smaller.
    const worthSending = Math.min(wanted, Math.ceil(capacity / 4));

    let room = capacity - this.countSince(nowMs - windowMs);
    let waitMs = 0;
    for (const entry of this.#since(nowMs - windowMs)) {
      if (room >= worthSending) break;
      room += entry.calls;
      waitMs = entry.atMs + windowMs - nowMs;
    }
    return { waitMs, calls: Math.min(wanted, room) };
  }

  #since(sinceMs: number) {
    return this.#entries.filter((entry) => entry.atMs > sinceMs);
  }
}
