import type { RpcRequest } from "../reader.ts";
import type { Failure } from "./failure.ts";
import type { Call } from "./reading.ts";

/** How a parcel has fared at one endpoint. */
export interface Attempts {
  count: number;
  failure: Failure;
  /** Infinite once the endpoint is given up. */
  retryAtMs: number;
}

export interface Past {
  attempts: ReadonlyMap<number, Attempts>;
  /** Calls that failed together go on in smaller batches, in case size was the cause. */
  maxBatch: number;
}

/** Calls that need the same of an endpoint and have met the same failures, so they travel together. */
export interface Parcel {
  calls: Call[];
  past: Past;
}

const NO_PAST: Past = { attempts: new Map(), maxBatch: Infinity };

/** The name under which an endpoint's support for an optional request is remembered. */
export function shortcutOf({ method, params, onUnsupported }: RpcRequest<unknown>) {
  if (onUnsupported === undefined) return undefined;
  return method === "eth_call" && params.length > 2 ? "state-override" : method;
}

/** Calls waiting to be sent. Retries go first, so that a read that must fail fails early. */
export class ParcelQueue {
  #parcels: Parcel[] = [];

  add(calls: readonly Call[]): void {
    for (const call of calls) {
      const parcel = this.#parcelFor(call, NO_PAST);
      if (parcel) parcel.calls.push(call);
      else this.#parcels.push({ calls: [call], past: NO_PAST });
    }
  }

  putBack({ calls, past }: Parcel): void {
    const parcel = calls[0] && this.#parcelFor(calls[0], past);
    if (parcel) parcel.calls.unshift(...calls);
    else this.#parcels.unshift({ calls, past });
  }

  /** The next parcel, without the calls of reads that have already failed. */
  head(): Parcel | undefined {
    for (let parcel = this.#parcels[0]; parcel; parcel = this.#parcels[0]) {
      parcel.calls = parcel.calls.filter((call) => !call.reading.failure);
      if (parcel.calls.length > 0) return parcel;
      this.#parcels.shift();
    }
    return undefined;
  }

  get callCount(): number {
    return this.#parcels.reduce((sum, parcel) => sum + parcel.calls.length, 0);
  }

  failAll(error: unknown): void {
    for (const call of this.#parcels.flatMap((parcel) => parcel.calls)) call.reading.fail(error);
    this.#parcels = [];
  }

  #parcelFor({ request }: Call, past: Past): Parcel | undefined {
    if (request.logRange) return undefined;
    return this.#parcels.find(({ calls: [other], past: otherPast }) => {
      if (other === undefined || other.request.logRange || otherPast !== past) return false;
      return shortcutOf(other.request) === shortcutOf(request);
    });
  }
}
