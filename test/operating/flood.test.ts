import { expect, onTestFinished, test } from "vitest";
import { measureFlood } from "../../bench/scale/flood.ts";
import { forkWorld } from "../support/world.ts";

test("while ten clients flood, a close, the backlog and a newcomer do not wait for their jobs", async () => {
  const world = await forkWorld();
  onTestFinished(world.stop);
  const figures = await measureFlood(world, world.base, 25);
  // 300 jobs were ahead of them.
  expect(figures.floodJobsLeft).toBeGreaterThan(200);
  expect(figures.floodJobsDone).toBeLessThan(200);
}, 480_000);
