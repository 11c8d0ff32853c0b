import * as fc from "fast-check";
import { encodeCursor } from "../../src/protocol/paging.ts";

const AWKWARD = [
  "",
  " ",
  "\u0000",
  "__proto__",
  "constructor",
  "-1",
  "1.5",
  "1e999",
  "NaN",
  "9".repeat(40),
  "' or 1=1 --",
  '"*',
  "<script>",
  "a\r\nset-cookie: b",
  "2027-02-30",
  "0000-00-00",
  "erc8004:8453:-1",
  `erc8004:8453:${"9".repeat(80)}`,
  `eip155:10:0x${"ab".repeat(20)}`,
  `0x${"aB".repeat(20)}`,
  `0x${"0".repeat(64)}`,
  `0x${"f".repeat(128)}`,
  "é".repeat(700),
];

const awkwardNumber = fc.constantFrom(-1, 0.5, 2 ** 53 - 1, -(2 ** 53) + 1, 1e308);
const position = fc.oneof(
  fc.jsonValue(),
  awkwardNumber,
  fc.array(fc.oneof(awkwardNumber, fc.integer(), fc.string()), { maxLength: 4 }),
);

const junkText = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...AWKWARD) },
  fc.string({ unit: "grapheme" }),
  fc.string({ unit: "binary" }),
);

/** Text as it stands in a URL: escaped properly, or with escapes that decode to nothing. */
export const junkInUrl = fc.oneof(
  { weight: 6, arbitrary: junkText.map(encodeURIComponent) },
  fc.constantFrom("%", "%zz", "%c3%28", "%ed%a0%80"),
);

export const junkCursor = position.map((value) => encodeCursor(asAscii(value)));

export const junkValue = fc.oneof(junkText, awkwardNumber, fc.jsonValue({ maxDepth: 2 }));

/** A good JSON body with one value replaced, at any depth, or else no such body at all. */
export function junkBody(good) {
  const replaced = fc
    .tuple(fc.constantFrom(...pathsIn(good)), junkValue)
    .map(([path, value]) => Buffer.from(JSON.stringify(replaceAt(good, path, value))));
  return fc.oneof({ weight: 4, arbitrary: replaced }, fc.uint8Array({ minLength: 1 }));
}

function pathsIn(value, path = []) {
  const children = value && typeof value === "object" ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

function replaceAt(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  return Object.assign(structuredClone(value), { [key]: replaceAt(value[key], rest, replacement) });
}

function asAscii(value) {
  return JSON.parse(JSON.stringify(value).replace(/[^ -~]/g, "?"));
}
