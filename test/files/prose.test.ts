import { expect, test } from "vitest";
import * as z from "zod";
import { readSavedDocument } from "../../src/files/document.ts";

const schema = z.strictObject({
  picks: z.array(z.strictObject({ weight: z.int(), thesis: z.string() })),
  note: z.string().optional(),
});
const read = (text) => readSavedDocument(Buffer.from(text), schema, ["thesis", "note"]);
const withThesis = (written) => read(`picks:\n  - weight: 1 # bps\n    thesis: ${written}\n`);

test.each([
  ["|\n      My #1 pick: it is\n      #2 by volume", "My #1 pick: it is\n#2 by volume"],
  ['"My #1 pick: cheap" # a comment', "My #1 pick: cheap"],
  ["| # a comment\n      Cheap\n    # another", "Cheap"],
  ["Written in C#, see https://a.example/b#c", "Written in C#, see https://a.example/b#c"],
  ["Cheap, and\n      deep\n    # a comment", "Cheap, and deep"],
  ["&why Cheap\nnote: *why", "Cheap"],
])("thesis: %j is kept whole", (written, thesis) => {
  expect(withThesis(written)).toMatchObject({ value: { picks: [{ thesis }] } });
});

test.each([
  ["WETH is my #1 pick, but", 3, '"#1 pick, but" would be left out'],
  ["#1 by volume,\n      and cheap", 3, '"#1 by volume," would be left out'],
  ["#1 by volume", 3, "would be left out"],
  ["Cheap, and\n      #1 by volume", 4, '"#1 by volume" would be left out'],
  ["|\n        Cheap, and\n      #1 by volume", 5, "would be left out"],
  ["> #1 by volume\n      and cheap", 3, "would be left out"],
  ['"Cheap" #1 by volume', 3, "would be left out"],
  ["!important it is cheap", 3, '"!important it is cheap" would be left out'],
  ["&more to come", 3, "would be left out"],
  ["One reason: it is cheap", 3, 'YAML gives ": "'],
  ["It is cheap.\n      Risk: unlocks", 3, 'YAML gives ": "'],
  ["\n      Reason: it is cheap", 3, "as a list or as fields"],
  ['"Cheap" is the word', 3, "quotes"],
  ["> 5% up today", 3, "a leading symbol"],
  ["*Cheap* today", 3, "a leading symbol"],
])("thesis: %j is refused at its line, with the remedy", (written, line, cause) => {
  const { error } = withThesis(written);
  expect(error).toMatch(new RegExp(`^Line ${line}, thesis: .* Write "thesis: \\|"`));
  expect(error).toContain(cause);
});

test("a link in unquoted text between braces is not taken for a JSON comment", () => {
  expect(read("{picks: [{weight: 1, thesis: see https://a.example\n}]}").error).toBeDefined();
  expect(read("{picks: [{weight: 1, thesis: 'a // b\n c'}]}").error).toContain("left out");
  const json = '{"picks": [{"weight": 1, "thesis": "a // b #1" // a comment\n}]}';
  expect(read(json).value.picks[0].thesis).toBe("a // b #1");
});

test("a name may be followed by a comment, but is not cut at its number", () => {
  const readName = (written) =>
    readSavedDocument(Buffer.from(`name: ${written}`), z.object({ name: z.string() }), ["name"]);
  expect(readName("my-agent  # shown to everyone")).toEqual({ value: { name: "my-agent" } });
  for (const written of ["Agent #2", "Agent # 2", "Agent #one"]) {
    expect(readName(written).error).toContain("would be left out");
  }
});
