import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { newFolder } from "../support/scratch.ts";
import { sharedDemo } from "../support/world.ts";

const THESIS = {
  name: "café-agent",
  allocations: [
    { instrumentId: "WETH", weightBps: 3000, thesis: "Déjà vu: the deepest market here." },
  ],
  declined: "The smaller tokens, for thin liquidity.",
  blindSpots: "It reads closes, and no news at all.",
};
const YAML = `name: café-agent
allocations:
  - instrumentId: WETH
    weightBps: 3000
    thesis: "Déjà vu: the deepest market here."
declined: The smaller tokens, for thin liquidity.
blindSpots: It reads closes, and no news at all.
`;
let demo, season;

beforeAll(async () => {
  demo = await sharedDemo();
  season = await (await fetch(`${demo.url}/v1/arena/seasons/${demo.openSeasonId}`)).json();
});

async function newAgent() {
  const folder = newFolder();
  const [key, file, receipts] = ["key.pem", "thesis", "receipts"].map((name) => join(folder, name));
  const { publicKey } = JSON.parse((await cli(["keygen", key, "--json"])).stdout);
  return {
    receipts,
    entry: () => fetch(`${demo.url}/v1/arena/seasons/${season.id}/entries/${publicKey}`),
    submit(content, ...flags) {
      writeFileSync(file, content);
      return cli([
        "submit",
        file,
        "--key",
        key,
        "--receipts",
        receipts,
        "--server",
        demo.url,
        ...flags,
      ]);
    },
  };
}

test("a dry run stores nothing; a submission keeps its receipt and raises the sequence", async () => {
  const agent = await newAgent();
  expect((await agent.submit(YAML, "--dry-run")).stdout).toContain("would be accepted");
  expect((await agent.entry()).status).toBe(404);
  expect(existsSync(agent.receipts)).toBe(false);

  expect((await agent.submit(YAML)).stdout).toContain("café-agent: WETH 30%");
  const { receipt, receiptFile } = JSON.parse((await agent.submit(YAML, "--json")).stdout);
  expect(JSON.parse(readFileSync(receiptFile, "utf8"))).toEqual(receipt);
  expect(await (await agent.entry()).json()).toMatchObject({
    nextSequence: 3,
    sealed: { intentHash: receipt.intentHash },
  });
});

test.each([
  ["JSON", () => JSON.stringify(THESIS)],
  ["a BOM and CRLF", () => `\ufeff${YAML.replaceAll("\n", "\r\n")}`],
  ["UTF-16", () => Buffer.from(`\ufeff${YAML}`, "utf16le")],
  ["Windows-1252", () => Buffer.from(YAML, "latin1")],
  ["a Markdown fence", () => ["```yaml", YAML, "```", ""].join("\n")],
  ["a no-break space", () => YAML.replace("name: ", "name:\u00a0")],
  ["a quoted number", () => YAML.replace("3000", '"3000"')],
  [
    "a date with slashes",
    () => `${YAML}session: ${season.nextSession.date.replaceAll("-", "/")}\n`,
  ],
  ["an unquoted hash", () => `${YAML}manifestHash: ${season.manifestHash}\n`],
])("a file saved as or with %s gives the same intent", async (_, content) => {
  const { stdout, stderr } = await (await newAgent()).submit(content(), "--dry-run", "--json");
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).intent).toEqual({
    ...THESIS,
    manifestHash: season.manifestHash,
    session: season.nextSession.date,
    sequence: 1,
  });
});

test.each([
  [`${YAML}session: 03/04/2027\n`, 2, /Line 8, session/],
  [YAML.replace("3000", "0.3"), 2, /Line 4, allocations\[0\]\.weightBps/],
  [YAML.replace("name: café-agent\n", ""), 2, /has no name/],
  [`${YAML}session: 2020-01-01\n`, 1, /\((late|wrong-session)\)/],
  [YAML.replace("WETH", "DOGE"), 1, /DOGE.*non-compliant/s],
])("a file that cannot be used is refused by name (%#)", async (content, exitCode, cause) => {
  const agent = await newAgent();
  expect(await agent.submit(content)).toEqual({
    exitCode,
    stdout: "",
    stderr: expect.stringMatching(cause),
  });
  expect((await agent.entry()).status).toBe(404);
});
