import type { Hex } from "../../core/hash.ts";
import type { Signer } from "../../protocol/arena/signing.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Organiser } from "../announce.ts";
import type { Directory } from "../directory.ts";
import type { NewSeason } from "./begin.ts";
import type { Credentials } from "./store/entries.ts";
import type { SeasonStore } from "./store/progress.ts";

/** Everything outside a season's own storage. */
export interface SeasonHost extends Organiser {
  directory: Directory;
  /** Sets the season's one alarm. */
  wakeAt(epochMs: number): Promise<void>;
  /** Called when D1 has new heads to attest. */
  onHeadsSaved(): Promise<void>;
  readCredentials(publicKey: Hex): Promise<Credentials>;
  seasonExists(id: string): Promise<boolean>;
  createSeason(season: NewSeason): Promise<void>;
}

/** The signer of the key that the manifest names. No other may sign for this season. */
export async function seasonSigner(
  { keys }: SeasonHost,
  { manifest }: SeasonStore,
): Promise<Signer> {
  const signer = await keys.arena();
  if (signer.publicKey === manifest.arenaKey) return signer;
  return refuse(
    "not-configured",
    "The operator must restore the ARENA_KEY that this season began with.",
  );
}
