import type { Runtime } from "../../../core/runtime.ts";
import { SECOND_MS } from "../../../core/time.ts";
import type {
  BudgetPort,
  EndpointView,
  Lease,
  LeaseRequest,
  Observation,
  Report,
} from "../budget/types.ts";

const VIEWS_LAST_MS = 10 * SECOND_MS;

/** A reader's side of the budget: the calls that it holds, and what it has yet to report. */
export class BudgetLink {
  views: EndpointView[] = [];
  /** Each is a subrequest when the budget is a Durable Object. */
  exchanges = 0;
  readonly #budget: BudgetPort;
  readonly #runtime: Runtime;
  #grant: { endpoint: number; calls: number; untilMs: number } | undefined;
  #observations: { seen: Omit<Observation, "ageMs">; atMs: number }[] = [];
  #hasNews = false;
  #viewedAtMs = -Infinity;

  constructor(budget: BudgetPort, runtime: Runtime) {
    this.#budget = budget;
    this.#runtime = runtime;
  }

  /** Plain answers ride along with the next lease. Anything else changes the plan. */
  observe(seen: Omit<Observation, "ageMs">): void {
    this.#observations.push({ seen, atMs: this.#runtime.pacingMs() });
    const isRecovery = seen.answered > 0 && this.views[seen.endpoint]?.isDown;
    if (seen.failure || seen.learned || seen.isChainChecked || isRecovery) this.#hasNews = true;
  }

  get isStale(): boolean {
    return this.#hasNews || this.#runtime.pacingMs() - this.#viewedAtMs > VIEWS_LAST_MS;
  }

  get hasUnreported(): boolean {
    return this.#hasNews || (this.#grant?.calls ?? 0) > 0;
  }

  /** The calls in hand, if they are for one of these endpoints and nothing has changed since. */
  grantFor(endpoints: readonly number[]): { endpoint: number; calls: number } | undefined {
    const grant = this.#grant;
    if (!grant || grant.calls <= 0 || this.#hasNews) return undefined;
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
      this.#grant = { endpoint: lease.endpoint, calls: lease.calls, untilMs };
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
    };
    this.#observations = [];
    this.#grant = undefined;
    this.#hasNews = false;
    this.exchanges += 1;
    return report;
  }
}
