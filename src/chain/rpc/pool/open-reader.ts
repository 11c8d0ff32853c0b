import { describeError } from "../../../core/errors.ts";
import type { Runtime } from "../../../core/runtime.ts";
import type { BudgetPort } from "../budget/types.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ChainReader, ReadAllowance, RpcRequest } from "../reader.ts";
import { BudgetLink } from "./budget-link.ts";
import { Courier } from "./courier.ts";
import { Dispatcher } from "./dispatcher.ts";
import { EndpointClient } from "./endpoint-client.ts";
import { ParcelQueue } from "./parcel.ts";
import { Reading } from "./reading.ts";

export interface PoolOptions {
  chainId: number;
  endpoints: readonly Endpoint[];
  budget: BudgetPort;
  allowance: ReadAllowance;
  runtime: Runtime;
}

/** A reader belongs to one invocation or Durable Object: its reads wait on each other's promises. */
export function openPoolReader(options: PoolOptions): ChainReader {
  const { chainId, endpoints, budget, allowance, runtime } = options;
  const cost = { calls: 0, httpRequests: 0, bytes: 0 };
  const link = new BudgetLink(budget, runtime);
  const queue = new ParcelQueue();
  const clients = endpoints.map(
    (endpoint, position) =>
      new EndpointClient({
        chainId,
        endpoint,
        runtime,
        cost,
        observe: (seen) => link.observe({ ...seen, endpoint: position }),
      }),
  );
  const courier = new Courier(clients, queue, runtime);
  const dispatcher = new Dispatcher({ chainId, runtime, allowance, cost, queue, link, courier });
  let openReadings = 0;

  async function readAll<T>(
    requests: readonly RpcRequest<T>[],
    onAnswer?: (answer: T, index: number) => void,
  ): Promise<T[]> {
    if (requests.length === 0) return [];
    const reading = new Reading(requests.length, onAnswer);
    queue.add(requests.map((request, index) => ({ request, reading, index })));
    openReadings += 1;
    dispatcher.start();
    await reading.settled;
    openReadings -= 1;

    // Any read may be the invocation's last, so what it learned is reported before it returns.
    if (openReadings === 0 && link.hasUnreported) {
      await link.sync().catch((error) => {
        runtime.log("warn", "rpc-report-lost", { chainId, error: describeError(error) });
      });
    }
    if (reading.failure) throw reading.failure.error;
    return reading.answers as T[];
  }

  return {
    chainId,
    readAll,
    read: async <T>(request: RpcRequest<T>) => (await readAll([request]))[0] as T,
    cost: () => ({ ...cost }),
  };
}
