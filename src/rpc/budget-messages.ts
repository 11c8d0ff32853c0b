import type { Failure } from "./failure.ts";
import type { Lane } from "./reader.ts";

// The messages between a reader and its chain's budget. The two may run on different machines, so
// these are plain data, and times are durations.

export interface LearnedLimits {
  batch?: number;
  logs?: number;
  /** The newest block whose state the endpoint has said it lacks. */
  lacksStateAt?: number;
  /** Whether it offers each optional method that it has been asked for. */
  shortcuts?: Record<string, boolean>;
}

/** What one HTTP request showed. */
export interface Observation {
  endpoint: number;
  ageMs: number;
  sent: number;
  answered: number;
  /** Only a failure of the endpoint as a whole: an outage, or throttling. */
  failure?: Failure;
  learned?: LearnedLimits;
  isChainChecked?: boolean;
}

export interface Report {
  observations: Observation[];
  /** Leased, and never sent. */
  unspentCalls: number;
  /** The lease that those were of. */
  unspentOf?: { endpoint: number; lane: Lane } | undefined;
}

/** An endpoint as a reader plans with it. Stated and learned limits are merged. */
export interface EndpointView extends LearnedLimits {
  batch: number;
  servesOnlyLogs?: boolean;
  isChainChecked: boolean;
  /** It failed recently, so it is used only as a last resort. */
  isDown: boolean;
  pausedForMs: number;
}

/** An endpoint that can serve the waiting calls. */
export interface Offer {
  endpoint: number;
  /** The reader's own back-off. */
  notBeforeMs: number;
  /** How many calls could leave at once. A paced endpoint grants no more. */
  callsAtOnce: number;
}

export interface LeaseRequest {
  lane: Lane;
  calls: number;
  /** Best first. */
  offers: Offer[];
}

export type Lease =
  | { type: "granted"; endpoint: number; calls: number; validForMs: number }
  | { type: "wait"; waitMs: number }
  | { type: "spent"; retryAfterMs: number };

/** A budget, in memory or in a Durable Object. Endpoints are known by their position. */
export interface BudgetPort {
  report(report: Report): EndpointView[] | Promise<EndpointView[]>;
  lease(request: LeaseRequest, report: Report): LeaseReply | Promise<LeaseReply>;
}

export interface LeaseReply {
  lease: Lease;
  views: EndpointView[];
}
