import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";

/** An empty folder, which is removed when the test run ends. */
export function newFolder() {
  return mkdtempSync(join(inject("scratchRoot"), "case-"));
}
