import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import canonicalize from "canonicalize";
import { arenaKeys } from "../../../src/arena/keys.ts";
import { cli } from "../../support/cli.ts";
import { newFolder } from "../../support/scratch.ts";

const sha256 = (data) => `0x${createHash("sha256").update(data).digest("hex")}`;
export const hashOf = (value) => sha256(canonicalize(value));

/** The path of a new file that holds these bytes, this text, or this value as JSON. */
export function saved(content) {
  const path = join(newFolder(), "saved.json");
  const isRaw = typeof content === "string" || content instanceof Uint8Array;
  writeFileSync(path, isRaw ? content : JSON.stringify(content));
  return path;
}

/** Runs `verify season`. `faults` and `gaps` hold the findings of each check that has any. */
export async function verifySeason(bundle, ...flags) {
  const { exitCode, stdout, stderr } = await cli(["verify", "season", bundle, "--json", ...flags]);
  if (stdout === "") return { exitCode, stderr };
  const { checks } = JSON.parse(stdout);
  const listed = (kind) =>
    Object.fromEntries(
      Object.entries(checks)
        .filter(([, check]) => check[kind].length > 0)
        .map(([name, check]) => [name, check[kind].join("\n")]),
    );
  return { exitCode, checks, faults: listed("faults"), gaps: listed("gaps") };
}

export const partsNamed = (parts, name) => parts.filter(({ part }) => part === name);
export const recordsOf = (parts, kind) => parts.filter(({ record }) => record?.event.kind === kind);

/**
 * What an operator who holds the arena's key could do after an edit: work every hash of the log
 * out again, and sign its end. It follows docs/verifying.md, and shares no code with the log.
 */
export async function reseal(parts, arenaSecret) {
  let head = `0x${"0".repeat(64)}`;
  const published = new Map();
  const records = partsNamed(parts, "record");
  for (const [position, { record, intent, closes }] of records.entries()) {
    const { at, event } = record;
    if (intent) {
      if (intent.body !== null) event.intentHash = sha256(intent.body);
      const weights = intent.weights.map((it) => ` ${it.instrumentId}=${it.weightBps}`);
      published.set(event.publicKey, `${event.intentHash}${weights.join("")}\n`);
    }
    if (closes) event.closesHash = hashOf(closes);
    if (event.kind === "publication") {
      event.count = published.size;
      event.intentsHash = sha256([...published.values()].join(""));
      published.clear();
    }
    if (event.kind === "ranking") {
      event.standingsHash = hashOf(partsNamed(parts, "standing").map(({ standing }) => standing));
    }
    const linked = { position, at, previous: head, event };
    head = hashOf(linked);
    Object.assign(record, linked, { head });
  }
  const end = { manifestHash: parts.at(-1).manifestHash, position: records.length - 1, head };
  const signer = await arenaKeys(arenaSecret).arena();
  const signature = await signer.sign(Buffer.from(`trackrecord-head-v1\n${canonicalize(end)}`));
  return [...parts.slice(0, -1), { part: "end", ...end, signature }];
}
