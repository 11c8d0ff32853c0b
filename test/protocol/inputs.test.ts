import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { clientOf } from "../../src/api/rate-limit.ts";
import { parseAddress } from "../../src/protocol/address.ts";
import { decodeCursor, encodeCursor } from "../../src/protocol/paging.ts";
import { ProblemError } from "../../src/protocol/problem.ts";
import { parseStrictJson } from "../../src/protocol/strict-json.ts";

const CHECKSUMMED = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913";
const LOWER = CHECKSUMMED.toLowerCase();

describe("addresses", () => {
  test.each([
    [CHECKSUMMED, undefined],
    [` ${LOWER}\n`, undefined],
    [CHECKSUMMED.toUpperCase(), undefined],
    [`base:${CHECKSUMMED}`, 8453],
    [`eip155:1:${LOWER}`, 1],
  ])("%j is accepted", (text, chainId) => {
    expect(parseAddress(text)).toEqual({ address: LOWER, chainId });
  });

  test.each([
    [CHECKSUMMED.replace("fCD", "fcD"), /checksum/],
    [LOWER.slice(0, -1), /has 39/],
    [`eip155:10:${LOWER}`, /unknown chain/],
    ["agent.eth", /0x followed by/],
  ])("%j is refused with its cause", (text, cause) => {
    expect(parseAddress(text).error).toMatch(cause);
  });
});

describe("strict JSON", () => {
  const parse = (text) => parseStrictJson(Buffer.from(text));
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

  test("reads what JSON.stringify writes", async () => {
    const property = fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      const text = JSON.stringify(value);
      expect(parse(text)).toEqual({ value: JSON.parse(text) });
    });
    await fc.assert(property, { seed: 2 });
  });

  test("answers any bytes with a value or an error", async () => {
    const property = fc.property(fc.uint8Array(), (bytes) => {
      expect(["value", "error"]).toContain(Object.keys(parseStrictJson(bytes))[0]);
    });
    await fc.assert(property, { seed: 3 });
  });

  test("allows 16 levels and no more", () => {
    expect(parse(nested(16)).value).toBeDefined();
    expect(parse(nested(17)).error).toMatch(/deeper than 16/);
    expect(parse(nested(30_000)).error).toMatch(/deeper than 16/);
  });

  test("refuses what two parsers could read differently", () => {
    expect(parse('{"a":1,"\\u0061":2}').error).toMatch(/"a" appears twice/);
    expect(parse('{"a":{"a":1},"b":[{"a":1}]}').value).toBeDefined();
    expect(parse('["\\ud800"]').error).toMatch(/surrogate/);
    expect(parseStrictJson(Buffer.from("{}", "utf16le")).error).toBeDefined();
  });
});

describe("cursors", () => {
  const position = z.tuple([z.int(), z.string()]);

  test("carry a position", () => {
    expect(decodeCursor(position, encodeCursor([7, "~~~???"]))).toEqual([7, "~~~???"]);
  });

  test("from anywhere else are refused", async () => {
    const property = fc.property(fc.string({ minLength: 1, unit: "binary" }), (text) => {
      expect(() => decodeCursor(position, text)).toThrow(ProblemError);
    });
    await fc.assert(property, { seed: 4 });
  });
});

test("an IPv6 network is one client", () => {
  expect(clientOf("2001:db8::1")).toBe(clientOf("2001:0db8:0:0:ffff::2"));
  expect(clientOf("2001:db8:0:1::1")).not.toBe(clientOf("2001:db8::1"));
  expect(clientOf("2001:db8:0:2::1.2.3.4")).toBe(clientOf("2001:db8:0:2::9"));
  expect(clientOf("2001:db8::2:0:0:1.2.3.4")).toBe(clientOf("2001:db8:0:2::9"));
  expect(clientOf("::ffff:192.0.2.1")).toBe(clientOf("192.0.2.1"));
  expect(clientOf("192.0.2.1")).not.toBe(clientOf("192.0.2.2"));
});
