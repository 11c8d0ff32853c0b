import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Recorded mainnet data is not part of the project. Without it, its tests are skipped. */
const RECORDED_DATA_DIR = process.env.RECORDED_DATA_DIR;
export const hasRecordedData = Boolean(RECORDED_DATA_DIR);

export function readRecorded(path) {
  const bytes = readFileSync(join(RECORDED_DATA_DIR, path));
  return path.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

export function readRecordedJson(path) {
  return JSON.parse(readRecorded(path).toString("utf8"));
}
