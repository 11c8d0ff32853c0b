import type { Hex } from "../../core/hash.ts";
import type { Weight } from "../../protocol/arena/intent.ts";
import { control, drawControl } from "../house/control.ts";
import { thirdBps } from "../house/picks.ts";
import { suspendedIn } from "../rules/compliance.ts";
import { isEntryOpen } from "../rules/intake.ts";
import type { Replay } from "./replay.ts";

/** If this intent is the control's, repeats its draw. `weights` is undefined while it is sealed. */
export function checkControl(replay: Replay, publicKey: Hex, weights: Weight[] | undefined): void {
  if (publicKey !== controlKey(replay)) return;
  const { findings, manifest, manifestHash, seed, entries } = replay;
  if (entries.has(publicKey)) {
    findings.fault("control", "The control sent a second intent. It draws once, and holds.");
  } else if (seed === null) {
    findings.fault("control", "The control entered before the log had a seed for it.");
  } else if (weights !== undefined) {
    const suspended = suspendedIn(replay.closes);
    const ids = manifest.universe.map(({ instrumentId }) => instrumentId);
    const tradable = ids.filter((id) => !suspended.includes(id));
    const weightBps = thirdBps(manifest);
    const drawn = drawControl(manifestHash, seed.blockHash, tradable);
    const abstains = drawn.length * weightBps < manifest.participationFloorBps;
    const expected = abstains ? [] : drawn.map((instrumentId) => ({ instrumentId, weightBps }));
    findings.compare("control", "The control's draw", { weights }, { weights: expected });
  }
}

export function concludeControl(replay: Replay): void {
  const { findings, seed, entries, ending } = replay;
  const key = controlKey(replay);
  const entry = key && entries.get(key);
  if (entry?.published.length) {
    findings.finish("control", `Its draw follows from the hash of block ${seed?.blockNumber}.`);
    return;
  }
  findings.skip("control", "The control has published nothing.");
  if (!isEntryOpen(replay) && ending?.kind !== "void") {
    findings.gap("control", "Entry closed without a control to compare the entries with.");
  }
}

function controlKey({ manifest }: Replay): Hex | undefined {
  return manifest.houseAgents.find(({ name }) => name === control.name)?.publicKey;
}
