import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { cli } from "../support/cli.ts";

/** The help of each command that does something, by its words. */
async function helpTexts(words = []) {
  const { stdout } = await cli([...words, "--help"]);
  const listed = stdout
    .split("\nCommands:\n")[1]
    ?.split("\n\n")[0]
    .match(/(?<=^ {2})[a-z-]+/gm);
  if (!listed) return [[words.join(" "), stdout]];
  const names = listed.filter((name) => name !== "help");
  return (await Promise.all(names.map((name) => helpTexts([...words, name])))).flat();
}

test("every command takes --json, and its help shows an example", async () => {
  const texts = await helpTexts();
  expect(texts.map(([command]) => command)).toEqual(
    expect.arrayContaining(["grade", "diff", "verify report", "verify season", "serve", "doctor"]),
  );
  for (const [command, help] of texts) {
    expect(help, command).toContain("--json");
    expect(help.split(/Examples?:/)[1], command).toContain(`trackrecord ${command}`);
  }
});

test("--version prints the package's version, and bad usage exits with 2", async () => {
  expect(await cli(["--version"])).toMatchObject({ exitCode: 0, stdout: `${manifest.version}\n` });
  expect(await cli(["grdae"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("Did you mean grade?"),
  });
});
