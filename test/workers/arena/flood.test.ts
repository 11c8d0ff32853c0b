import { afterAll, beforeAll, expect, test } from "vitest";
import { testAgent } from "../../support/intents.ts";
import { startArena } from "../../support/live-season.ts";

const HELD = { WETH: 3000 };

/** The suite sends one key from each /64. For the whole flood, set FLOOD_KEYS=10000. */
const KEY_COUNT = Number(process.env.FLOOD_KEYS ?? 256);
const AT_A_TIME = 32;

let arena;

beforeAll(async () => {
  arena = await startArena({ settings: { ATTESTER_KEY: "" } });
});
afterAll(() => arena?.stop());

test("under a flood from the 256 /64s of one /56, an honest new key enters", async () => {
  const { body: season } = await arena.admin("", arena.seasonFile({ id: "flood" }));
  const send = (name, weights, client) =>
    arena.post("flood", testAgent(name).intent(season, weights), client);

  const outcomes = {};
  let next = 0;
  async function flood() {
    for (let number = next++; number < KEY_COUNT; number = next++) {
      const client = `2001:db8:7:${(0xab00 + (number % 256)).toString(16)}::${number % 9999}`;
      const { body } = await send(`flood ${number}`, number % 2 ? HELD : {}, client);
      const outcome = body.code ?? "accepted";
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    }
  }
  await Promise.all(Array.from({ length: AT_A_TIME }, flood));
  expect(outcomes).toEqual({ accepted: 20, "not-admitted": KEY_COUNT - 20 });

  expect((await send("same site", HELD, "2001:db8:7::1")).status).toBe(403);
  expect((await send("next site", HELD, "2001:db8:8:ab00::1")).status).toBe(201);
  expect((await send("honest", HELD, "198.51.100.7")).status).toBe(201);
}, 900_000);
