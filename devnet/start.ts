// `npm start`: the whole product on a local chain.
import { SECOND_MS } from "../src/core/time.ts";
import { DEFAULT_PORT, exitWith, parsePort, requireFreePort } from "./demo/arguments.ts";
import { LiveDemo } from "./demo/live-demo.ts";
import { serveControl } from "./demo/remote-control.ts";
import { startDemo } from "./demo/start-demo.ts";
import { describeTour } from "./demo/tour.ts";

// Exiting is enough: Miniflare ends workerd on exit, and each anvil ends with its parent.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));

function showStep(step: string): void {
  console.log(`[${(performance.now() / SECOND_MS).toFixed(0).padStart(3)} s] ${step}`);
}

function showTrouble(line: string): void {
  if (!line.startsWith('{"level":"info"')) console.error(line);
}

try {
  const port = parsePort(process.env.PORT) ?? DEFAULT_PORT;
  await requireFreePort(port);
  const { description, stage } = await startDemo({ port, onStep: showStep, onLog: showTrouble });
  const live = new LiveDemo(stage);
  await serveControl(live, description);
  console.log(`\nReady: ${description.url}\n${describeTour(description)}`);
  await live.run(showTrouble);
} catch (error) {
  exitWith(error);
}
