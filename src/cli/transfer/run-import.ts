import { sum } from "../../core/integer-math.ts";
import type { Progress } from "../../protocol/jobs.ts";
import {
  beginImportRoute,
  finishImportRoute,
  importRecordsRoute,
  MAX_RECORDS_PER_IMPORT,
} from "../../protocol/transfer.ts";
import { readRoute } from "../../sdk/call-route.ts";
import type { Connection } from "../../sdk/transport.ts";
import { type Manifest, readLines, sectionPath, verifyExport } from "./export-folder.ts";

/** A request is sent once it holds this much. */
const PAGE_CHARACTERS = 500_000;

export interface ImportRun {
  connection: Connection;
  folder: string;
  onProgress(progress: Progress): void;
}

/** The server counts the records that it has, so the same command goes on from there. */
export async function runImport({ connection, folder, onProgress }: ImportRun) {
  onProgress({ stage: "checking the files", done: 0, total: 0 });
  const manifest = await verifyExport(folder);
  const { exportId, format, network } = manifest;
  const total = sum(manifest.files.map(({ records }) => records));

  const begun = await readRoute(connection, beginImportRoute, {
    body: { exportId, format, network },
  });
  for await (const { section, position, lines } of readPages(folder, manifest, begun.position)) {
    onProgress({ stage: section, done: position, total });
    const records = lines.map((line) => JSON.parse(line));
    await readRoute(connection, importRecordsRoute, {
      body: { exportId, position, section, records },
    });
  }
  await readRoute(connection, finishImportRoute, { body: { exportId, position: total } });
  return { ...manifest, loadedRecords: total - begun.position };
}

async function* readPages(folder: string, { files }: Manifest, fromPosition: number) {
  let position = 0;
  for (const { section } of files) {
    let lines: string[] = [];
    let characters = 0;
    const takePage = () => {
      const page = { section, position: position - lines.length, lines };
      [lines, characters] = [[], 0];
      return page;
    };
    for await (const line of readLines(sectionPath(folder, section))) {
      if (position++ < fromPosition) continue;
      lines.push(line);
      characters += line.length;
      if (characters >= PAGE_CHARACTERS || lines.length === MAX_RECORDS_PER_IMPORT)
        yield takePage();
    }
    if (lines.length > 0) yield takePage();
  }
}
