import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** Call it at a file's top level. It gives a maker of empty folders, all removed when the file ends. */
export function scratchFolders() {
  const root = mkdtempSync(join(tmpdir(), "trackrecord-"));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => mkdtempSync(join(root, "case-"));
}
