import type { Organiser } from "../../src/arena/announce.ts";
import { arenaKeys } from "../../src/arena/keys.ts";
import { marketOnBase } from "../../src/arena/market.ts";
import { attesterAddress } from "../attestation/wiring.ts";
import type { Context } from "../context.ts";

export function organiserOf({ runtime, settings, openReader }: Context): Organiser {
  return {
    runtime,
    market: marketOnBase(openReader),
    keys: arenaKeys(settings.ARENA_KEY),
    network: settings.NETWORK,
    attester: attesterAddress(settings),
  };
}
