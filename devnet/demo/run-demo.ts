import { stop as stopBundler } from "esbuild";
import { LiveDemo } from "./live-demo.ts";
import { serveControl } from "./remote-control.ts";
import { type DemoOptions, startDemo } from "./start-demo.ts";
import { describeTour } from "./tour.ts";

/** Builds the demo, says that it is ready, and keeps it going. */
export async function runDemo(options: DemoOptions): Promise<never> {
  const { description, stack } = await startDemo(options);
  // Its process would otherwise hold 150 MB for as long as the demo runs.
  await stopBundler();
  const live = new LiveDemo(stack);
  await serveControl(live, description);
  console.log(`\nReady: ${description.url}\n${describeTour(description)}`);
  return live.run();
}
