import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startStandIns } from "../../devnet/stand-ins/server.ts";
import { sha256Hex } from "../../src/core/hash.ts";
import { cli } from "../support/cli.ts";
import { hasRecordedData, readRecordedJson } from "../support/recorded-data.ts";
import {
  sendersOfInterest,
  serveMainnetBlock,
  serveReleasedDemo,
} from "../support/recorded-node.ts";
import { newFolder } from "../support/scratch.ts";
import PINNED from "./tr-1.0-hashes.json" with { type: "json" };

// Release 0.1.0 computed these hashes, from the same raw blocks and receipts. If one changes,
// published reports no longer verify: mend the code, and never the pin.

let demo;
beforeAll(async () => {
  demo = await serveReleasedDemo();
});
afterAll(() => demo.stop());

async function grade(wallet, flags) {
  const { exitCode, stdout, stderr } = await cli([
    "grade",
    wallet,
    ...flags,
    "--method",
    "tr-1.0",
    "--json",
  ]);
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

test.each(Object.entries(PINNED.cast))("%s keeps its hash", async (_, pinned) => {
  const { chain, wallet } = pinned;
  const { reportHash } = await grade(wallet, [...demo.flags(chain), "--chain", chain]);
  expect(reportHash).toBe(pinned.reportHash);
});

describe.skipIf(!hasRecordedData).each(Object.entries(PINNED.mainnet))("%s", (file, pinned) => {
  test("its senders who swapped, approved or failed keep their hashes, and verify", async () => {
    const all = [...sendersOfInterest(file)];
    const firstFour = (deed) => all.filter(([, did]) => did[deed]).slice(0, 4);
    const senders = [...new Map(["swap", "approval", "failure"].flatMap(firstFour)).keys()];
    const node = await serveMainnetBlock(file, senders);
    const ofac = join(process.env.RECORDED_DATA_DIR, "lists/ofac-sanctioned_addresses_ETH.txt");
    const standIns = await startStandIns({ verified: [] });
    const { sourcify } = standIns.urls;
    const flags = [
      "--rpc",
      node.url,
      "--sourcify",
      sourcify,
      "--list",
      `ofac=${ofac}`,
      "--no-cache",
    ];
    const chain = ["--chain", String(readRecordedJson(file).chainId)];
    const saved = join(newFolder(), "report.json");

    const hashes = [];
    for (const sender of senders) {
      const envelope = await grade(sender, [...flags, ...chain]);
      hashes.push(envelope.reportHash);
      writeFileSync(saved, JSON.stringify(envelope));
      const verified = await cli(["verify", "report", saved, ...flags, "--json"]);
      expect(JSON.parse(verified.stdout).verdict).toBe("verified");
    }
    await Promise.all([node.stop(), standIns.stop()]);
    expect({ senders: senders.length, digest: sha256Hex(hashes.join()) }).toEqual(pinned);
  });
});
