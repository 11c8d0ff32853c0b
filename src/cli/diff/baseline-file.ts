import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { link, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { parseSnapshot, type Snapshot } from "../../diff/snapshot.ts";
import { decodeSavedText } from "../../files/text.ts";

/** A snapshot is under 1 MiB, but version 1 set no bound on approvals. A longer file is damaged. */
const MAX_BYTES = 64 * 1024 * 1024;

/** Null only when there is no file. One that is damaged is an error, and is never replaced. */
export async function readBaseline(path: string): Promise<Snapshot | null> {
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") return null;
      throw error;
    },
  );
  if (bytes === null) return null;
  try {
    return parseSnapshot(JSON.parse(decodeSavedText(bytes)));
  } catch {
    throw new Error(`${path} is damaged, or from a newer release. Restore it, or move it away.`);
  }
}

/** Whether this call stored it. Of several processes at once, exactly one does. */
export async function createBaseline(path: string, snapshot: Snapshot): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, JSON.stringify(snapshot), { flush: true });
    // Unlike a rename, a link refuses to replace a file.
    await link(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
