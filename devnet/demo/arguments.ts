import { once } from "node:events";
import { createServer } from "node:net";
import { inertText } from "../../src/core/text.ts";

export const DEFAULT_PORT = 8787;
/** Each day adds blocks whose state anvil keeps in memory. */
const MAX_DAYS = 366;

/** The person must change the command. Exit code 2. */
class UsageError extends Error {
  override name = "UsageError";
}

export function parsePort(text: string | undefined): number | undefined {
  const digits = text?.trim();
  if (!digits) return undefined;
  if (/^\d+$/.test(digits) && Number(digits) <= 65_535) return Number(digits);
  throw new UsageError(`PORT must be a number from 0 to 65535, and is "${inertText(digits)}".`);
}

export function parseDays(args: readonly string[]): number {
  const [text = ""] = args;
  const days = args.length === 1 && /^\d*\.?\d+$/.test(text.trim()) ? Number(text) : 0;
  if (days > 0 && days <= MAX_DAYS) return days;
  throw new UsageError(
    `Give a number of days, above 0 and up to ${MAX_DAYS}, as in: npm run advance -- 30`,
  );
}

/** The demo on `port`. With no port: the only one, or else the one on the default port. */
export function chooseDemo<Demo extends { port: number }>(
  running: readonly Demo[],
  port?: number,
): Demo {
  const wanted = port ?? (running.length === 1 ? running[0]?.port : DEFAULT_PORT);
  const demo = running.find((one) => one.port === wanted);
  if (demo) return demo;
  if (running.length === 0) {
    throw new Error("No demo is running. Run `npm start` in another terminal, and wait for Ready.");
  }
  const ports = running.map((one) => one.port).join(" or ");
  throw new Error(`No demo is running on port ${wanted}. Set PORT to ${ports}.`);
}

/** Asked first, so that nobody waits for a chain only to hear that the port is taken. */
export async function requireFreePort(port: number): Promise<void> {
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch (error) {
    const cause =
      (error as NodeJS.ErrnoException).code === "EADDRINUSE" ? "is in use" : "cannot be opened";
    throw new Error(
      `Port ${port} ${cause}. Choose another, as in: PORT=${DEFAULT_PORT + 1} npm start`,
    );
  }
  await once(probe.close(), "close");
}

export function exitWith(error: unknown): never {
  console.error(error instanceof Error ? error.message : error);
  process.exit(error instanceof UsageError ? 2 : 1);
}
