import { expect, test } from "vitest";
import { LiveDemo } from "../../devnet/demo/live-demo.ts";

const HOUR = 3600;

/** Runs the demo's loop on a made-up clock, until its chain stops answering at `endSeconds`. */
async function runUntil(endSeconds, { isDown = () => false, isPending = () => false } = {}) {
  let now = 0;
  const seen = { blocks: [], crons: [], playedUntil: 0 };
  const chain = {
    async rpc() {
      if (now > endSeconds || isDown(now)) throw new Error("connect ECONNREFUSED");
      return { pending: isPending(now) ? "0x1" : "0x0" };
    },
  };
  const demo = new LiveDemo({
    nowSeconds: () => now,
    worker: { cron: async () => seen.crons.push(now) },
    world: {
      chains: { base: chain, ethereum: chain },
      mineAt: async (seconds) => seen.blocks.push(seconds),
      playUntil: async (seconds) => Object.assign(seen, { playedUntil: seconds }),
    },
  });
  const pause = async (ms) => {
    now += ms / 1000;
  };
  const error = await demo.run(pause).catch((thrown) => thrown);
  return { ...seen, error, endedAt: now };
}

test("six idle hours bring a cron each minute, and a block every five", async () => {
  const { crons, blocks, playedUntil } = await runUntil(6 * HOUR + 10);
  expect(crons).toEqual(Array.from({ length: 360 }, (_, index) => 60 * (index + 1)));
  expect(blocks).toEqual(Array.from({ length: 72 }, (_, index) => 300 * (index + 1)));
  expect(playedUntil).toBe(6 * HOUR + 10);
});

test("a waiting transaction gets a block at once", async () => {
  const { blocks } = await runUntil(400, { isPending: (now) => now === 40 });
  expect(blocks).toEqual([40, 340]);
});

test("short failures are outlasted, however often they come", async () => {
  const { crons } = await runUntil(HOUR, { isDown: (now) => now % 60 >= 20 && now % 60 <= 26 });
  expect(crons).toHaveLength(60);
});

test("a chain that has ended stops the demo, with the cause", async () => {
  const { error, endedAt } = await runUntil(100);
  expect(error.message).toMatch(/stopped answering.*ECONNREFUSED/);
  expect(endedAt).toBe(110);
});
