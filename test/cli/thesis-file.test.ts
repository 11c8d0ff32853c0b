import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readThesisFile } from "../../src/cli/thesis-file.ts";
import { newFolder } from "../support/scratch.ts";

function read(text) {
  const path = join(newFolder(), "thesis.yaml");
  writeFileSync(path, text);
  return readThesisFile(path);
}

const REST = "declined: All else\nblindSpots: News\n";
const withThesis = (written) =>
  read(`allocations:
  - instrumentId: WETH
    weightBps: 1 # bps
    thesis: ${written}
${REST}`);

test.each([
  ["|\n      My #1 pick: it is\n      #2 by volume", "My #1 pick: it is\n#2 by volume"],
  ['"My #1 pick: cheap" # a comment', "My #1 pick: cheap"],
  ["| # a comment\n      Cheap\n    # another", "Cheap"],
  ["Written in C#, see https://a.example/b#c", "Written in C#, see https://a.example/b#c"],
  ["Cheap, and\n      deep\n    # a comment", "Cheap, and deep"],
])("thesis: %j is kept whole", async (written, thesis) => {
  expect(await withThesis(written)).toMatchObject({ allocations: [{ thesis }] });
});

test.each([
  ["WETH is my #1 pick, but", 4, '"#1 pick, but" would be left out'],
  ["#1 by volume,\n      and cheap", 4, '"#1 by volume," would be left out'],
  ["#1 by volume", 4, "would be left out"],
  ["Cheap, and\n      #1 by volume", 5, '"#1 by volume" would be left out'],
  ["|\n        Cheap, and\n      #1 by volume", 6, "would be left out"],
  ["> #1 by volume\n      and cheap", 4, "would be left out"],
  ['"Cheap" #1 by volume', 4, "would be left out"],
  ["!important it is cheap", 4, '"!important it is cheap" would be left out'],
  ["&more to come", 4, "would be left out"],
  ["One reason: it is cheap", 4, 'YAML gives ": "'],
  ["It is cheap.\n      Risk: unlocks", 4, 'YAML gives ": "'],
  ["\n      Reason: it is cheap", 4, 'YAML gives ": "'],
  ['"Cheap" is the word', 4, "quotes"],
  ["> 5% up today", 4, "a leading symbol"],
  ["*Cheap* today", 4, "a leading symbol"],
])("thesis: %j is refused at its line, with the remedy", async (written, line, cause) => {
  const { message } = await withThesis(written).catch((error) => error);
  expect(message).toMatch(new RegExp(`\nLine ${line}, thesis: .* Write "thesis: \\|"`));
  expect(message).toContain(cause);
});

test("text that looks like a JSON comment is kept", async () => {
  const json = '{"allocations": [], "blindSpots": "", "declined": "a // b #1" // a comment\n}';
  expect((await read(json)).declined).toBe("a // b #1");
  const yaml = "{allocations: [], blindSpots: 'a // b\n c', declined: see https://a.example\n}";
  expect(await read(yaml)).toMatchObject({
    blindSpots: "a // b c",
    declined: "see https://a.example",
  });
});

test("unquoted text is guarded under a quoted key too", async () => {
  await expect(read('allocations: []\n"declined": My #1 fear')).rejects.toThrow("left out");
});

test("a name may be followed by a comment, but is not cut at its number", async () => {
  const withName = (written) => read(`name: ${written}\nallocations: []\n${REST}`);
  expect((await withName("my-agent  # shown to everyone")).name).toBe("my-agent");
  for (const written of ["Agent #2", "Agent # 2", "Agent #one"]) {
    await expect(withName(written)).rejects.toThrow("would be left out");
  }
});
