import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { markThirdPartyText } from "../../src/api/mcp/server.ts";
import { parseIntent } from "../../src/protocol/arena/intent.ts";
import { malformed, problem } from "../../src/protocol/problem.ts";
import { cli } from "../support/cli.ts";
import { newFolder } from "../support/scratch.ts";

const bytesOf = (refusal) => Buffer.byteLength(JSON.stringify(refusal));

const errorsOfEmpty = (count) =>
  parseIntent(Buffer.from(JSON.stringify({ allocations: Array(count).fill({}) }))).errors;

test("64 KiB of empty allocations is refused before it is validated", () => {
  expect(errorsOfEmpty(21_000)).toEqual([
    { field: "body", message: expect.stringContaining("more than 2,000 values") },
  ]);
});

test("thousands of errors are refused in under 20 KB, and those left out are counted", () => {
  const errors = errorsOfEmpty(1900);
  const refusal = malformed(errors);
  expect(bytesOf(refusal)).toBeLessThan(20_000);
  const left = errors.length - (refusal.errors.length - 1);
  expect(refusal.errors.at(-1).message).toContain(`${left.toLocaleString("en-US")} more errors`);
});

test("no refusal reaches 20 KB, whatever it repeats", () => {
  const text = fc
    .tuple(fc.constantFrom("a", "\u0001", "\ud800", "😀", '"'), fc.nat(30_000))
    .map(([character, count]) => character.repeat(count));
  const errors = fc.array(fc.record({ field: text, message: text }), { maxLength: 40 });
  fc.assert(
    fc.property(text, errors, (detail, errors) => {
      expect(bytesOf(problem("non-compliant", detail, { errors }))).toBeLessThan(20_000);
    }),
    { seed: 1 },
  );
});

test.each(["season create", "serve --settings"])(
  "%s refuses a file of 13 MB by its size",
  async (command) => {
    const file = join(newFolder(), "large");
    writeFileSync(file, "- a\n".repeat(3_250_000));
    const env = {
      TRACKRECORD_SERVER: "http://127.0.0.1:1",
      TRACKRECORD_ADMIN_TOKEN: "a".repeat(16),
    };
    expect(await cli([...command.split(" "), file], { env })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("larger than 1 MiB"),
    });
  },
);

test("text that a person cannot see does not reach a model", () => {
  const hidden = [..."buy"].map((letter) => String.fromCodePoint(0xe0000 + letter.codePointAt(0)));
  const name = `Agent${hidden.join("")} ❤️`;
  expect(markThirdPartyText({ name, endpoint: name })).toMatchObject({
    name: { thirdPartyText: "Agent\ufffd ❤️" },
    endpoint: "Agent\ufffd ❤️",
  });
});
