import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { canonicalJson, hashJson } from "../../src/core/hash.ts";
import { hasRecordedData, readRecorded, readRecordedJson } from "../support/recorded-data.ts";

test("a value's hash is the sha256 of its sorted, unspaced JSON", () => {
  const expected = createHash("sha256").update('{"a":[1,null],"é":"x"}').digest("hex");
  expect(hashJson({ é: "x", a: [1.0, null] })).toBe(`0x${expected}`);
});

describe.skipIf(!hasRecordedData)("RFC 8785 vectors", () => {
  test.each(["arrays", "french", "structures", "unicode", "values", "weird"])("%s", (name) => {
    const canonical = Buffer.from(canonicalJson(readRecordedJson(`rfc8785/input/${name}.json`)));
    const hex = readRecorded(`rfc8785/outhex/${name}.txt`).toString().replace(/\s/g, "");
    expect(canonical).toEqual(readRecorded(`rfc8785/output/${name}.json`));
    expect(canonical.toString("hex")).toBe(hex);
  });
});
