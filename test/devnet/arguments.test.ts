import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { chooseDemo, parseDays, parsePort } from "../../devnet/demo/arguments.ts";
import { run } from "../support/shell.ts";

test.each([
  [["30"], 30],
  [[" 1 "], 1],
  [["0.5"], 0.5],
  [["366"], 366],
])("%j is %d days", (args, days) => {
  expect(parseDays(args)).toBe(days);
});

test.each([[[]], [["0"]], [["-3"]], [["367"]], [["1e2"]], [["soon"]], [["3", "days"]]])(
  "%j is refused with an example",
  (args) => {
    expect(() => parseDays(args)).toThrow("npm run advance -- 30");
  },
);

test("a blank PORT counts as unset, and a wrong one is quoted", () => {
  expect([undefined, " ", "0", "9000 "].map(parsePort)).toEqual([undefined, undefined, 0, 9000]);
  expect(() => parsePort("65536")).toThrow('is "65536"');
  expect(() => parsePort("http")).toThrow('is "http"');
});

test("advance finds the only demo, and never guesses between two", () => {
  const [usual, second, third] = [{ port: 8787 }, { port: 9000 }, { port: 9001 }];
  expect(chooseDemo([second])).toBe(second);
  expect(chooseDemo([second, usual])).toBe(usual);
  expect(chooseDemo([second, usual], 9000)).toBe(second);
  expect(() => chooseDemo([second], 9001)).toThrow("Set PORT to 9000.");
  expect(() => chooseDemo([second, third])).toThrow("Set PORT to 9000 or 9001.");
  expect(() => chooseDemo([])).toThrow("npm start");
});

test("the demo names a port that is in use before it builds anything", async () => {
  const occupier = createServer().listen(0, "127.0.0.1");
  await once(occupier, "listening");
  const { port } = occupier.address();
  const outcome = await run(process.execPath, ["devnet/start.ts"], { env: { PORT: String(port) } });
  occupier.close();
  expect(outcome).toEqual({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
});
