import { expect, test } from "vitest";
import { describeError } from "../../src/core/errors.ts";
import { inertText, shorten } from "../../src/core/text.ts";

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
