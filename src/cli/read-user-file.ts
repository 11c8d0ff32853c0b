import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { describeError } from "../core/errors.ts";
import { UsageError } from "./io.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** The error for a file that a user named and that cannot be opened. */
export function unreadableFile(path: string, error: unknown): UsageError {
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? describeError(error);
  return new UsageError(`Cannot read ${path}: ${cause}.`);
}

/** Stops one byte past `maxBytes`, which is enough for the caller to refuse the file. */
export async function readUserFile(path: string, maxBytes = Infinity): Promise<Uint8Array> {
  try {
    return await buffer(createReadStream(path, { end: maxBytes }));
  } catch (error) {
    throw unreadableFile(path, error);
  }
}
