import { defined } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import { SECOND_MS } from "../core/time.ts";
import type { EndpointView, LearnedLimits, Observation } from "./budget-messages.ts";
import { shortcutOf } from "./call-queue.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Failure, type FailureKind, failure, isOutage } from "./failure.ts";
import { type BatchReply, type Outcome, postBatch } from "./post-batch.ts";
import type { RpcCost, RpcRequest, StateCheck } from "./reader.ts";
import { replyLimit } from "./reply-sizes.ts";
import { nonceAt, parseInteger } from "./requests.ts";
import { logSpanOf, stateBlockOf } from "./retry.ts";

export interface ClientOptions {
  chainId: number;
  endpoint: Endpoint;
  runtime: Runtime;
  /** Shared by a reader's clients. */
  cost: RpcCost;
  observe(seen: Omit<Observation, "ageMs" | "endpoint">): void;
}

const TIMEOUT_MS = 20 * SECOND_MS;
/** The first call is trivial, so a dead endpoint is found out quickly. */
const CHAIN_CHECK_TIMEOUT_MS = 5 * SECOND_MS;
/** Nodes behind one URL are taken to be within this many blocks of each other. */
const LAG_BLOCKS = 10_000;
const WIDE_LOG_BLOCKS = 1000;
const COMMON_BATCH_LIMIT = 10;
const CALLS_TO_HAVE_SERVED = 10;

const CHAIN_ID: RpcRequest<number> = { method: "eth_chainId", params: [], parse: parseInteger };
const HEAD: RpcRequest<number> = { method: "eth_blockNumber", params: [], parse: parseInteger };

/** One reader's client for one endpoint. */
export class EndpointClient {
  readonly #options: ClientOptions;
  #answeredCalls = 0;
  #largestBatch = COMMON_BATCH_LIMIT;
  #headBlock = -1;
  #throttledSinceMs: number | undefined;
  #stateCheck: StateCheck | undefined;
  /** The oldest block for which it has passed a state check. */
  #stateProvenAt = Infinity;
  #hasFailedStateCheck = false;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  get hasServed(): boolean {
    return this.#answeredCalls >= CALLS_TO_HAVE_SERVED;
  }

  get throttledForMs(): number {
    const nowMs = this.#options.runtime.pacingMs();
    return nowMs - (this.#throttledSinceMs ?? nowMs);
  }

  /**
   * Whether the batch is larger than any so far, or uses an untried method. It is then sent alone,
   * so that a refusal costs one request and not six.
   */
  isTrial(request: RpcRequest<unknown>, batchSize: number, view: EndpointView): boolean {
    return batchSize > this.#largestBatch || isUntriedShortcut(request, view);
  }

  /**
   * A request for logs near the head is batched with a call for the head, to detect a lagging node.
   */
  needsHeadCall({ logRange }: RpcRequest<unknown>): boolean {
    return logRange !== undefined && logRange.toBlock > this.#headBlock - LAG_BLOCKS;
  }

  hasReached({ logRange }: RpcRequest<unknown>): boolean {
    return logRange === undefined || logRange.toBlock <= this.#headBlock;
  }

  setStateCheck(check: StateCheck): void {
    this.#stateCheck = check;
  }

  needsStateCheck(request: RpcRequest<unknown>): boolean {
    const check = this.#stateCheck;
    if (check === undefined || (stateBlockOf(request) ?? Infinity) >= check.guardsBelow)
      return false;
    return this.#hasFailedStateCheck || check.block < this.#stateProvenAt;
  }

  async checkState(view: EndpointView): Promise<Failure | undefined> {
    if (this.#hasFailedStateCheck) return failure("newer-state");
    const { address, block, maxNonce, guardsBelow } = defined(this.#stateCheck);
    const request = nonceAt(address, block);
    const { outcomes } = await this.#post([request], 0, TIMEOUT_MS);
    const outcome = defined(outcomes[0]);

    if ("answer" in outcome && Number(outcome.answer) > maxNonce) {
      this.#hasFailedStateCheck = true;
      // Other readers then prefer another endpoint too.
      this.#observe(outcomes, { learned: { lacksStateAt: guardsBelow - 1 } });
      return failure("newer-state");
    }
    this.#observe(outcomes, { learned: learnFrom([request], outcomes, view) });
    if ("failure" in outcome) return outcome.failure;
    this.#stateProvenAt = block;
    return undefined;
  }

  async checkChain(): Promise<Failure | undefined> {
    const { chainId } = this.#options;
    const { outcomes } = await this.#post([CHAIN_ID], 0, CHAIN_CHECK_TIMEOUT_MS);
    const outcome = defined(outcomes[0]);
    if ("answer" in outcome && outcome.answer === chainId) {
      this.#observe(outcomes, { isChainChecked: true });
      return undefined;
    }
    const problem =
      "answer" in outcome
        ? failure("wrong-chain", `its chain id is ${outcome.answer}, not ${chainId}`)
        : outcome.failure;
    // Any failure of the chain id check counts as an outage, whatever reason the endpoint gives.
    const isPlain = isOutage(problem) || problem.kind === "throttled";
    const refusal: Failure = isPlain ? problem : { ...problem, kind: "unreachable" };
    this.#observe([{ failure: refusal }]);
    return refusal;
  }

  /** For when logs and the call for the head cannot share a batch. */
  async checkHead(request: RpcRequest<unknown>): Promise<Failure | undefined> {
    const { outcomes } = await this.#post([HEAD], 0, TIMEOUT_MS);
    this.#observe(outcomes);
    return this.#readHead(defined(outcomes[0]), request);
  }

  async send(
    requests: readonly RpcRequest<unknown>[],
    { view, bytes, hasHeadCall }: { view: EndpointView; bytes: number; hasHeadCall: boolean },
  ): Promise<BatchReply> {
    const sent = hasHeadCall ? [HEAD, ...requests] : requests;
    const reply = await this.#post(sent, bytes, TIMEOUT_MS);
    const outcomes = reply.outcomes.slice(hasHeadCall ? 1 : 0);
    const first = blameWideRange(defined(requests[0]), defined(outcomes[0]));
    outcomes[0] = first;
    if (hasHeadCall && "answer" in first) {
      const lag = this.#readHead(defined(reply.outcomes[0]), defined(requests[0]));
      if (lag) outcomes[0] = { failure: lag };
    }
    // When the whole batch is refused, the logs request is the cause, so the head call's error is
    // ignored.
    const seen = hasHeadCall && "failure" in first ? [first, first] : reply.outcomes;
    this.#observe(seen, { learned: learnFrom(sent, seen, view) });
    return { outcomes, bytes: reply.bytes };
  }

  #readHead(reply: Outcome, { logRange }: RpcRequest<unknown>): Failure | undefined {
    if ("failure" in reply) return reply.failure;
    const head = Number(reply.answer);
    this.#headBlock = head;
    if (logRange === undefined || logRange.toBlock <= head) return undefined;
    return failure(
      "lagging",
      `it is at block ${head}, and logs through ${logRange.toBlock} are needed`,
    );
  }

  async #post(requests: readonly RpcRequest<unknown>[], plannedBytes: number, timeoutMs: number) {
    const { runtime, endpoint, cost } = this.#options;
    cost.calls += requests.length;
    cost.httpRequests += 1;
    const limits = { timeoutMs, maxBytes: replyLimit(plannedBytes) };
    const reply = await postBatch(runtime, endpoint, requests, limits);
    cost.bytes += reply.bytes;
    return reply;
  }

  #observe(outcomes: readonly Outcome[], news: Partial<Observation> = {}): void {
    const failures = outcomes.flatMap((outcome) => ("failure" in outcome ? [outcome.failure] : []));
    const answered = outcomes.length - failures.filter(({ kind }) => kind !== "reverted").length;
    const throttle = failures.find(({ kind }) => kind === "throttled");
    this.#answeredCalls += answered;
    if (answered === outcomes.length) this.#largestBatch = Math.max(this.#largestBatch, answered);
    if (answered > 0) this.#throttledSinceMs = undefined;
    if (throttle) this.#throttledSinceMs ??= this.#options.runtime.pacingMs();

    const trouble = throttle ?? (answered === 0 ? failures.find(isOutage) : undefined);
    this.#options.observe({ ...news, sent: outcomes.length, answered, failure: trouble });
  }
}

/** Some nodes time out on a wide range of logs, and would answer for a narrower one. */
function blameWideRange(request: RpcRequest<unknown>, outcome: Outcome): Outcome {
  const isTimeout = "failure" in outcome && outcome.failure.kind === "timeout";
  if (!isTimeout || logSpanOf(request) <= WIDE_LOG_BLOCKS) return outcome;
  return { failure: { ...outcome.failure, kind: "log-range" } };
}

export function isUntriedShortcut(request: RpcRequest<unknown>, view: EndpointView): boolean {
  const shortcut = shortcutOf(request);
  return shortcut !== undefined && view.shortcuts?.[shortcut] === undefined;
}

/** From an endpoint that has never served a shortcut, these all mean that it does not offer it. */
const DECLINES: readonly FailureKind[] = ["unsupported", "rejected", "wrong-reply", "lagging"];

/** What one batch's outcomes show about an endpoint's limits, if anything new. */
function learnFrom(
  requests: readonly RpcRequest<unknown>[],
  outcomes: readonly Outcome[],
  view: EndpointView,
): LearnedLimits | undefined {
  const learned: LearnedLimits = {};
  for (const [index, outcome] of outcomes.entries()) {
    const request = defined(requests[index]);
    const refusal = "failure" in outcome ? outcome.failure : undefined;
    if (refusal?.kind === "batch-too-large" && requests.length > 1) {
      learned.batch = limitBelow(requests.length, refusal);
    }
    if (refusal?.kind === "log-range" && request.logRange) {
      learned.logs = limitBelow(logSpanOf(request), refusal);
    }
    const block = refusal?.kind === "pruned" ? stateBlockOf(request) : undefined;
    if (block !== undefined && block > (learned.lacksStateAt ?? view.lacksStateAt ?? -1)) {
      learned.lacksStateAt = block;
    }
    const shortcut = shortcutOf(request);
    if (shortcut === undefined) continue;
    const known = view.shortcuts?.[shortcut];
    const isOffered = supportShown(refusal, known);
    if (isOffered !== undefined && isOffered !== known)
      learned.shortcuts = { [shortcut]: isOffered };
  }
  const served = servedBeforeCut(outcomes);
  if (served !== undefined) learned.batch = served;
  return Object.keys(learned).length > 0 ? learned : undefined;
}

/** A named limit is believed only if what was refused is above it. */
function limitBelow(refused: number, { namedLimit = Infinity }: Failure): number {
  return namedLimit < refused ? namedLimit : Math.floor(refused / 2);
}

function supportShown(refusal: Failure | undefined, known: boolean | undefined) {
  if (refusal === undefined) return true;
  if (refusal.kind === "unsupported") return false;
  return known === undefined && DECLINES.includes(refusal.kind) ? false : known;
}

/** Some endpoints answer a batch up to their limit and silently drop the rest. */
function servedBeforeCut(outcomes: readonly Outcome[]): number | undefined {
  const served = outcomes.findIndex((outcome) => "failure" in outcome);
  if (served < 2 || 2 * served > outcomes.length) return undefined;
  const isDropped = (outcome: Outcome) =>
    "failure" in outcome && outcome.failure.kind === "left-out";
  return outcomes.slice(served).every(isDropped) ? served : undefined;
}
