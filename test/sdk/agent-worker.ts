// An agent as a builder would deploy it on Workers.
import {
  createClient,
  defineAgent,
  generateKey,
  importKey,
  runAgent,
} from "../../src/sdk/index.ts";

export const lastCloseAgent = defineAgent({
  name: "last-close",
  run({ marketData }) {
    const [{ closes }] = marketData.closes(["WETH"]);
    return {
      allocations: [
        {
          instrumentId: "WETH",
          weightBps: 2500,
          thesis: `It last closed at ${closes.at(-1)} dollars.`,
        },
      ],
      declined: "Everything else, for want of a reason.",
      blindSpots: "It reads one close and nothing more.",
    };
  },
});

export default {
  async fetch(_request, env) {
    const key = await importKey((await generateKey()).toPem());
    return Response.json(
      await runAgent(createClient({ url: env.SERVER }), lastCloseAgent, { key }),
    );
  },
};
