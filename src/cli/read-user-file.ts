import { readFile } from "node:fs/promises";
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

export async function readUserFile(path: string): Promise<Uint8Array> {
  try {
    return await readFile(path);
  } catch (error) {
    throw unreadableFile(path, error);
  }
}
