import { describeError } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";

const RETRY_DELAYS_MS = [50, 400];

/** The errors that D1's documentation says to retry. */
const TRANSIENT =
  /Network connection lost|storage caused object to be reset|reset because its code was updated|transient issue on remote node/i;

export function isTransientD1Error(error: unknown): boolean {
  return TRANSIENT.test(describeError(error));
}

/** D1 retries only reads. The first try may have committed, so `write` must be safe to repeat. */
export async function retryWrite<T>(runtime: Runtime, write: () => Promise<T>): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await write();
    } catch (error) {
      if (!isTransientD1Error(error)) throw error;
      await runtime.sleep(delayMs);
    }
  }
  return write();
}
