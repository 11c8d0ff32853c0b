import { DAY_MS, MINUTE_MS } from "../../core/time.ts";
import type { agents } from "../../storage/schema/census.ts";
import { searchWordsOf } from "../search-terms.ts";
import { isIpfs } from "./fetch-file.ts";
import { locateFile } from "./locate-file.ts";
import { type FileOutcome, parseFile, type Registration } from "./parse-file.ts";

const REFRESH_MS = 7 * DAY_MS;
const FIRST_RETRY_MS = 10 * MINUTE_MS;
const RETRY_GROWTH = 4;
const LONGEST_RETRY_MS = 30 * DAY_MS;

/** Every column that a `tokenURI` decides, as they stand for an empty one. */
export const NO_FILE = {
  fileState: "none",
  fileUrl: null,
  fileError: null,
  fileFailures: 0,
  fileDueAt: null,
  name: null,
  nameWords: null,
  description: null,
  services: null,
  x402Support: null,
} as const;

export type FileColumns = Pick<typeof agents.$inferSelect, keyof typeof NO_FILE>;
export type DueFile = Pick<FileColumns, "fileState" | "fileFailures"> & { fileUrl: string };

/** What a new `tokenURI` says without a fetch. It is null when the registry could not return it. */
export async function columnsForUri(uri: string | null, nowMs: number): Promise<FileColumns> {
  if (uri === null) return unreadable("The registry cannot return the URI: it may be too large.");
  const location = locateFile(uri);
  switch (location.kind) {
    case "none":
      return NO_FILE;
    case "unreadable":
      return unreadable(location.error);
    case "remote":
      return { ...NO_FILE, fileState: "pending", fileUrl: location.url, fileDueAt: nowMs };
    case "inline": {
      const outcome = await parseFile(location.bytes);
      if ("error" in outcome) return unreadable(outcome.error);
      return { ...NO_FILE, ...readable(outcome.registration) };
    }
  }
}

/** A failed fetch keeps the last good text. */
export function columnsAfterFetch(
  file: DueFile,
  outcome: FileOutcome,
  nowMs: number,
): Partial<FileColumns> {
  if ("registration" in outcome) {
    // IPFS content cannot change.
    const fileDueAt = isIpfs(file.fileUrl) ? null : nowMs + REFRESH_MS;
    return { ...readable(outcome.registration), fileError: null, fileFailures: 0, fileDueAt };
  }
  const waitMs = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * RETRY_GROWTH ** file.fileFailures);
  return {
    fileState: file.fileState === "read" ? "read" : "unreadable",
    fileError: outcome.error,
    fileFailures: file.fileFailures + 1,
    fileDueAt: nowMs + waitMs,
  };
}

function readable(registration: Registration) {
  const nameWords = searchWordsOf(registration.name);
  return { ...registration, nameWords, fileState: "read" as const };
}

function unreadable(fileError: string): FileColumns {
  return { ...NO_FILE, fileState: "unreadable", fileError };
}
