import { mineBlock } from "../../devnet/chain/mine.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { ADMIN_TOKEN } from "../../devnet/world/description.ts";
import { addDays } from "../../src/arena/rules/calendar.ts";
import { postIntent } from "./intents.ts";
import { forkWorld } from "./world.ts";

/** The real Worker on a fork of the demo's chain, with a frozen clock. Day 1 is two days ahead. */
export async function startArena({ storage, settings } = {}) {
  const world = await forkWorld();
  const firstDay = addDays(new Date(world.presentSeconds * 1000).toISOString().slice(0, 10), 2);
  let nowMs = world.presentSeconds * 1000;
  const start = () =>
    startWorker({
      settings: { ...world.settings, CENSUS_SCOPE: "off", ...settings },
      clock: { nowMs, frozen: true },
      storage,
    });

  const arena = {
    world,
    worker: await start(),
    day: (number) => addDays(firstDay, number - 1),
    timeOn: (number, time) => Date.parse(`${arena.day(number)}T${time}Z`),
    async setClock(number, time) {
      nowMs = arena.timeOn(number, time);
      await arena.worker.setClock({ nowMs, frozen: true });
    },
    mine: (number, time, transactions = []) =>
      mineBlock(world.base, transactions, arena.timeOn(number, time) / 1000),
    /** Moves the chain and the clock, and fires cron. */
    async advanceTo(number, time = "22:30") {
      await arena.mine(number, time);
      await arena.setClock(number, time);
      await arena.worker.cron();
    },
    async restart() {
      await arena.worker.stop();
      arena.worker = await start();
    },
    get: async (path) => (await arena.worker.fetch(`/v1/arena${path}`)).json(),
    post: (id, signed, client) =>
      postIntent(arena.worker, `/v1/arena/seasons/${id}/intents`, signed, client),
    async admin(path, body) {
      const reply = await arena.worker.fetch(`/v1/admin/seasons${path}`, {
        method: "POST",
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
        body: JSON.stringify(body),
      });
      return { status: reply.status, body: await reply.json() };
    },
    seasonFile: (changes) => ({ firstDay, universe: world.universe.slice(0, 4), ...changes }),
    async stop() {
      await arena.worker.stop();
      await world.stop();
    },
  };
  return arena;
}
