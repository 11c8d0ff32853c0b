import { type Runtime, systemRuntime } from "../../src/core/runtime.ts";
import { readClock } from "./clock.ts";

/** The real runtime, with a clock that can be set and a `fetch` that stays on this machine. */
export const devnetRuntime: Runtime = {
  ...systemRuntime,
  now: readClock,
  async fetch(url, init) {
    if (new URL(url).hostname !== "127.0.0.1")
      throw new Error("The local chain uses loopback only");
    return systemRuntime.fetch(url, init);
  },
};
