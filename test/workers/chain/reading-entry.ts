// The real Worker, with a route that reads nonces as a queue consumer would.
import devnetWorker from "../../../devnet/worker/entry.ts";
import { devnetRuntime } from "../../../devnet/worker/runtime.ts";
import { nonceAt } from "../../../src/rpc/requests.ts";
import { createContext } from "../../../workers/context.ts";

export * from "../../../devnet/worker/entry.ts";

export default {
  ...devnetWorker,
  async fetch(request, env) {
    if (new URL(request.url).pathname !== "/read") return devnetWorker.fetch(request, env);
    const { chainId, lane, wallet, blocks } = await request.json();
    const reader = createContext(env, devnetRuntime).openReader(chainId, { lane });
    const answers = await reader
      .readAll(blocks.map((block) => nonceAt(wallet, block)))
      .catch((error) => error.name);
    return Response.json(answers);
  },
};
