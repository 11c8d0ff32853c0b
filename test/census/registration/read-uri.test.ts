import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { columnsAfterFetch, columnsForUri } from "../../../src/census/registration/file-columns.ts";
import { parseFile } from "../../../src/census/registration/parse-file.ts";
import { hasRecordedData, readRecordedJson } from "../../support/recorded-data.ts";

const FILE = JSON.stringify({ name: "Zoë 100% ✓?>>", description: "a, b; c" });
const CID_V0 = `Qm${"a".repeat(44)}`;
const CID_V1 = `bafkrei${"b".repeat(52)}`;
const DAY_MS = 86_400_000;

const base64 = (data) => Buffer.from(data).toString("base64");
const read = (uri) => columnsForUri(uri, 1000);
const parse = (value) => parseFile(Buffer.from(JSON.stringify(value)));

describe("a tokenURI", () => {
  test.each([
    ["raw JSON", ` ${FILE}\n`],
    ["base64", `data:application/json;base64,${base64(FILE)}`],
    ["base64url", `DATA:application/json;base64,${Buffer.from(FILE).toString("base64url")}`],
    ["gzip", `data:application/json;enc=gzip;base64,${base64(gzipSync(FILE))}`],
    [
      "gzip with a level",
      `data:application/json;enc=gzip;level=6;base64,${base64(gzipSync(FILE))}`,
    ],
    ["percent-encoded", `data:application/json,${encodeURIComponent(FILE)}`],
    ["percent-encoded with no scheme", encodeURIComponent(FILE)],
    ["unencoded", `data:application/json;charset=utf-8,${FILE}`],
    ["plain JSON labelled base64", `data:application/json;base64,${FILE}`],
    ["a BOM", `data:application/json;base64,${base64(`\uFEFF${FILE}`)}`],
    ["UTF-16", `data:application/json;base64,${base64(Buffer.from(`\uFEFF${FILE}`, "utf16le"))}`],
  ])("holds its file as %s", async (_form, uri) => {
    expect(await read(uri)).toMatchObject({
      ...JSON.parse(FILE),
      fileState: "read",
      fileUrl: null,
    });
  });

  test.each([
    ["https://example.com/a b.json", "https://example.com/a%20b.json"],
    [`ipfs://${CID_V1}/agent.json`, `ipfs://${CID_V1}/agent.json`],
    [`ipfs://ipfs/${CID_V0}`, `ipfs://${CID_V0}`],
    [CID_V0, `ipfs://${CID_V0}`],
    [CID_V1, `ipfs://${CID_V1}`],
  ])("%s is fetched later", async (uri, fileUrl) => {
    expect(await read(uri)).toMatchObject({ fileState: "pending", fileUrl, fileDueAt: 1000 });
  });

  test.each([
    ["tinybanana", /none of https/],
    ["http://example.com/agent.json", /none of https/],
    [`ipfs://0x${"1".repeat(40)}`, /none of https/],
    [`https://example.com/${"a".repeat(2048)}`, /longer than 2048/],
    ["data:application/json", /no comma/],
    ["data:application/json;base64,@@@", /not base64/],
    ["data:application/json,[1]", /not a JSON object/],
    ['{"name": ', /not JSON/],
    [`data:;enc=gzip;base64,${base64(gzipSync(FILE).subarray(0, 20))}`, /damaged/],
    [null, /cannot return/],
  ])("that is junk says why (%#)", async (uri, cause) => {
    const fileError = expect.stringMatching(cause);
    expect(await read(uri)).toMatchObject({ fileState: "unreadable", fileError, fileDueAt: null });
  });

  test("that is empty is no error", async () => {
    expect(await read(" ")).toMatchObject({ fileState: "none", fileError: null });
  });

  test("never throws, whatever it holds", async () => {
    const start = fc.constantFrom(
      "",
      "data:",
      "data:;base64,",
      "data:;base64,H4sI",
      "{",
      "%7B",
      "https://",
      "ipfs://",
    );
    const property = fc.asyncProperty(start, fc.string({ unit: "binary" }), async (head, rest) => {
      const { fileState, fileError } = await read(head + rest);
      expect(fileError !== null).toBe(fileState === "unreadable");
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a registration file", () => {
  test("may unpack to 256 KiB and not a byte more", async () => {
    const ofSize = (bytes) => gzipSync('{"name":"Big"}'.padEnd(bytes));
    expect((await parseFile(ofSize(262_144))).registration.name).toBe("Big");
    expect(await parseFile(ofSize(262_145))).toEqual({ error: "The file is larger than 256 KiB." });
  });

  test("is read under either spelling of its keys, and in any shape", async () => {
    const { registration } = await parse({
      name: 8004,
      description: ["not text"],
      services: [{ name: "MCP", endpoint: "a" }, { type: "A2A", url: "b" }, "c", null, {}],
      endpoints: { web: "d" },
      x402support: "true",
    });
    expect(registration).toEqual({
      name: "8004",
      description: null,
      services: [
        { name: "MCP", endpoint: "a" },
        { name: "A2A", endpoint: "b" },
        { name: null, endpoint: "c" },
        { name: "web", endpoint: "d" },
      ],
      x402Support: true,
    });
  });

  test("gives short, inert text from any JSON", async () => {
    const value = fc.oneof(
      fc.jsonValue(),
      fc.string({ unit: "binary", maxLength: 300, size: "max" }),
    );
    const file = fc.record({ name: value, services: value, endpoints: value, x402Support: value });
    const property = fc.asyncProperty(file, async (given) => {
      const name = (await parse(given)).registration.name ?? "";
      expect([...name].length).toBeLessThanOrEqual(120);
      expect(name).not.toMatch(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/u);
    });
    await fc.assert(property, {
      seed: 2,
      numRuns: 200,
      examples: [[{ name: "a\u001b[2J\u202e\ud800" }]],
    });
  });

  test.skipIf(!hasRecordedData)("of every recorded shape keeps its name", async () => {
    const files = readRecordedJson("erc8004/registration-file-shapes.json.gz");
    expect(files).toHaveLength(178);
    for (const { rawMetadata } of files) {
      const name = rawMetadata?.name?.replace(/\s+/g, " ").trim() || null;
      expect((await read(JSON.stringify(rawMetadata))).name).toBe(name);
    }
  });
});

describe("after a fetch", () => {
  const file = { fileUrl: "https://example.com/a", fileState: "read", fileFailures: 0 };

  test("an https file is due again in a week, and an IPFS file never", async () => {
    const outcome = await parse({ name: "A" });
    expect(columnsAfterFetch(file, outcome, 0).fileDueAt).toBe(7 * DAY_MS);
    expect(
      columnsAfterFetch({ ...file, fileUrl: `ipfs://${CID_V0}` }, outcome, 0).fileDueAt,
    ).toBeNull();
  });

  test("a failure keeps the last good text, and waits longer each time", () => {
    const fail = (fileFailures) => columnsAfterFetch({ ...file, fileFailures }, { error: "No" }, 0);
    expect(fail(0)).toEqual({
      fileState: "read",
      fileError: "No",
      fileFailures: 1,
      fileDueAt: 600_000,
    });
    expect(fail(2).fileDueAt).toBe(16 * 600_000);
    expect(fail(5000).fileDueAt).toBe(30 * DAY_MS);
  });
});
