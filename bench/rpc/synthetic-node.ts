import { type RpcBehaviour, startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { planOf, type Scenario } from "./scenario.ts";
import { createSyntheticChain } from "./synthetic-chain.ts";

/** A scenario's chain on loopback. `moveTo` swaps the chain under the same URL. */
export async function startSyntheticNode(scenario: Scenario, behaviour: RpcBehaviour) {
  let chain = createSyntheticChain(planOf(scenario));
  const proxy = await startRpcProxy(({ method, params }) => {
    const answer = chain[method];
    if (answer) return { result: answer(...params) };
    return { error: { code: -32601, message: `the method ${method} does not exist` } };
  }, behaviour);
  return Object.assign(proxy, {
    moveTo(next: Scenario) {
      chain = createSyntheticChain(planOf(next));
    },
    [Symbol.asyncDispose]: () => proxy.stop(),
  });
}
