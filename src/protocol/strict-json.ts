import { visit } from "jsonc-parser";
import { describeError } from "../core/errors.ts";
import { counted, shorten } from "../core/text.ts";
import { REQUEST_LIMITS } from "./limits.ts";

/**
 * Parses UTF-8 JSON that every parser would read alike: no duplicate keys, no lone surrogates, and
 * a bounded depth. Signed bytes must not mean one thing here and another to a verifier.
 */
export function parseStrictJson(
  bytes: Uint8Array,
  maxValues = Infinity,
): { value: unknown } | { error: string } {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    return { error: "The body is not UTF-8. Save it as UTF-8 and send it again." };
  }
  try {
    const value: unknown = JSON.parse(text);
    assertUnambiguous(text, maxValues);
    return { value };
  } catch (error) {
    return { error: `The body is not acceptable JSON: ${describeError(error).toWellFormed()}` };
  }
}

function assertUnambiguous(text: string, maxValues: number): void {
  let values = 0;
  const countValue = () => {
    if (++values > maxValues) throw new Error(`it holds more than ${counted(maxValues, "value")}`);
  };
  const keysByLevel: Set<string>[] = [];
  const enter = () => {
    countValue();
    if (keysByLevel.push(new Set()) > REQUEST_LIMITS.jsonDepth) {
      throw new Error(`it nests deeper than ${REQUEST_LIMITS.jsonDepth} levels`);
    }
  };
  const leave = () => void keysByLevel.pop();
  const checkText = (value: unknown) => {
    if (typeof value === "string" && !value.isWellFormed()) {
      throw new Error("a string holds half of a surrogate pair");
    }
  };
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onLiteralValue(value) {
      countValue();
      checkText(value);
    },
    onObjectProperty(key) {
      checkText(key);
      const keys = keysByLevel.at(-1);
      if (keys?.has(key)) throw new Error(`the key "${shorten(key, 40)}" appears twice`);
      keys?.add(key);
    },
  });
}
