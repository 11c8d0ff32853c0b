import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `read` gives something truthy. The test's own time-out is the only limit. */
export async function eventually(read) {
  for (;;) {
    const value = await read();
    if (value) return value;
    await sleep(50);
  }
}
