import { DAY_SECONDS } from "../../src/core/time.ts";
import { bundle, type Operation } from "../contracts/user-operations.ts";
import type { Character } from "./script.ts";
import type { PlannedBlock } from "./timeline.ts";

/** A block for each act. User operations of one second and one EntryPoint go into one bundle. */
export async function scriptedBlocks(
  characters: readonly Character[],
  script: "onBase" | "onEthereum",
  presentSeconds: number,
): Promise<PlannedBlock[]> {
  const byCharacter = characters.map(async (character) =>
    (await character[script]()).map(({ daysAgo, steps, operations = [] }) => ({
      seconds: presentSeconds - Math.round(daysAgo * DAY_SECONDS),
      transactions: steps.map((step) => ({ from: character.wallet, ...step })),
      operations,
    })),
  );
  const acts = (await Promise.all(byCharacter)).flat();

  const bundles = new Map<string, { seconds: number; operations: Operation[] }>();
  for (const { seconds, operations } of acts) {
    for (const operation of operations) {
      const key = `${seconds} ${operation.account.version}`;
      const shared = bundles.get(key) ?? { seconds, operations: [] };
      shared.operations.push(operation);
      bundles.set(key, shared);
    }
  }
  return [
    ...acts.filter(({ transactions }) => transactions.length > 0),
    ...[...bundles.values()].map(({ seconds, operations }) => ({
      seconds,
      transactions: [bundle(operations)],
    })),
  ];
}
