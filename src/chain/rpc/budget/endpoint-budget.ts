import { defined } from "../../../core/errors.ts";
import type { Runtime } from "../../../core/runtime.ts";
import { DAY_MS, isoDate, SECOND_MS } from "../../../core/time.ts";
import type { Endpoint, StatedLimits } from "../endpoint.ts";
import { LANES, type Lane } from "../reader.ts";
import { CallWindow } from "./call-window.ts";
import {
  applyObservation,
  type EndpointState,
  forgetStale,
  rateOf,
  viewOf,
} from "./endpoint-state.ts";
import type {
  BudgetPort,
  EndpointView,
  Lease,
  LeaseReply,
  LeaseRequest,
  Offer,
  Report,
} from "./types.ts";

export interface SavedBudget {
  version: 1;
  day: string;
  callsToday: number;
  /** By `Endpoint.id`, so that reordering the endpoints loses nothing. */
  endpoints: Record<string, EndpointState>;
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
  granted: CallWindow;
  answered: CallWindow;
  /** Until when each lane keeps the lanes below it off this endpoint, if it is paced. */
  claimedUntilMs: Record<Lane, number>;
}

/** The share of the day's calls at which each lane stops. */
export const DAILY_SHARE: Record<Lane, number> = { closes: Infinity, people: 1, backlog: 0.8 };

const BULK = { calls: 1000, validForMs: 5 * SECOND_MS };
/** Paced calls that left late would crowd the next second. */
const PACED_VALID_FOR_MS = 250;
/** Covers a reader's round trip, so that a lower lane does not slip in between its rounds. */
const CLAIM_MS = SECOND_MS;
/** An endpoint that is down is tried when the others would take this much longer. */
const DOWN_HANDICAP_MS = 3 * SECOND_MS;

/**
 * Shares one chain's endpoints among all its readers. It never waits and never books ahead: a
 * reader is given calls to make now or told when to ask again, so no queue forms for a person to
 * stand in.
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
      granted: new CallWindow(),
      answered: new CallWindow(),
      claimedUntilMs: { closes: 0, people: 0, backlog: 0 },
    }));
  }

  report({ observations, unspentCalls }: Report): EndpointView[] {
    const nowMs = this.#advance();
    this.#callsToday = Math.max(0, this.#callsToday - unspentCalls);
    for (const seen of observations) {
      const { state, granted, answered } = this.#endpoint(seen.endpoint);
      const atMs = nowMs - seen.ageMs;
      answered.add(atMs, seen.answered);
      const answeredInLastSecond = seen.failure ? answered.countSince(atMs - SECOND_MS) : 0;
      // Only a first refusal is tried again within its second, since it may be a stray one.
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
    return { version: 1, day: this.#day, callsToday: this.#callsToday, endpoints };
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
    const { granted, claimedUntilMs } = this.#endpoint(best.endpoint);
    claimedUntilMs[lane] = Math.max(claimedUntilMs[lane], nowMs + best.waitMs + CLAIM_MS);
    if (best.waitMs > 0) return { type: "wait", waitMs: best.waitMs };

    if (best.isPaced) granted.add(nowMs, best.calls);
    this.#callsToday += best.calls;
    const validForMs = best.isPaced ? PACED_VALID_FOR_MS : BULK.validForMs;
    return { type: "granted", endpoint: best.endpoint, calls: best.calls, validForMs };
  }

  #roomAt(offer: Offer, lane: Lane, wanted: number, nowMs: number) {
    const { state, stated, granted, claimedUntilMs } = this.#endpoint(offer.endpoint);
    const rate = rateOf(state, stated);
    if (rate === undefined) return { isPaced: false, waitMs: 0, calls: wanted };

    const { waitMs, calls } = granted.nextRoom(rate, Math.min(wanted, offer.callsAtOnce), nowMs);
    const higherLanes = LANES.slice(0, LANES.indexOf(lane));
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
