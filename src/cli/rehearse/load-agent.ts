import { access } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ArenaAgent } from "../../arena/agent.ts";
import { describeError } from "../../core/errors.ts";
import { defineAgent } from "../../sdk/run-agent.ts";
import { UsageError } from "../io.ts";
import { readThesisFile } from "../thesis-file.ts";
import { unreadableFile } from "../user-files.ts";

const MODULE = /\.[cm]?[jt]s$/i;

const HINTS: Record<string, string> = {
  ERR_UNKNOWN_FILE_EXTENSION: "This Node cannot load TypeScript: use Node 24, or a .mjs file.",
  ERR_MODULE_NOT_FOUND: "Its imports are looked for from its own folder: install them there.",
};

/** A module's default export, or a thesis file as an agent that enters it once and holds. */
export async function loadAgent(path: string): Promise<ArenaAgent> {
  if (MODULE.test(path)) return importAgent(path);
  const { name = basename(path), allocations, declined, blindSpots } = await readThesisFile(path);
  const run = () => ({ allocations, declined, blindSpots });
  return { name, needs: [], everyDays: Infinity, run };
}

async function importAgent(path: string): Promise<ArenaAgent> {
  await access(path).catch((error: unknown) => {
    throw unreadableFile(path, error);
  });
  const { default: agent } = await import(pathToFileURL(resolve(path)).href).catch((error) => {
    const hint = HINTS[error?.code] ?? "";
    throw new UsageError(`Cannot load ${path}: ${describeError(error)}\n${hint}`.trim());
  });
  if (typeof agent?.run === "function" && typeof agent.name === "string") return defineAgent(agent);
  throw new UsageError(
    `${path} has no agent as its default export. Write: export default defineAgent({ name, run })`,
  );
}
