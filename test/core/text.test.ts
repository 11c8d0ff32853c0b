import { expect, test } from "vitest";
import { describeError } from "../../src/core/errors.ts";
import { decodeSavedText, inertText, shorten } from "../../src/core/text.ts";

const SAVED = "café\r\nnaïve\r";

test.each([
  ["UTF-8", Buffer.from(SAVED)],
  ["UTF-8 with a BOM", Buffer.from(`\uFEFF${SAVED}`)],
  ["UTF-16 LE with a BOM", Buffer.from(`\uFEFF${SAVED}`, "utf16le")],
  ["UTF-16 LE", Buffer.from(SAVED, "utf16le")],
  ["UTF-16 BE with a BOM", Buffer.from(`\uFEFF${SAVED}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(SAVED, "latin1")],
])("a file saved as %s reads the same", (_name, bytes) => {
  expect(decodeSavedText(bytes)).toBe("café\nnaïve\n");
});

test("strangers' text cannot steer a terminal", () => {
  expect(inertText("a\u001b[2Jb\u009bc\u202ed\ne")).toBe("a [2Jb c d e");
});

test("text is shortened between characters", () => {
  expect(shorten("🙂🙂🙂", 3)).toBe("🙂🙂🙂");
  expect(shorten("🙂🙂🙂🙂", 3)).toBe("🙂🙂…");
});

test("an error's description holds no URL and no SQL", () => {
  expect(describeError(new Error("GET https://rpc.example/key failed\nstack"))).toBe(
    "GET <url> failed",
  );
  const failedQuery = new Error("Failed query: select 1", { cause: new Error("D1 is overloaded") });
  expect(describeError(failedQuery)).toBe("D1 is overloaded");
});
