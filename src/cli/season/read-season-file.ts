import { parseSeasonFile } from "../../arena/parse-season-file.ts";
import type { SeasonFile } from "../../protocol/arena/season-file.ts";
import { UsageError } from "../io.ts";
import { readUserFile } from "../read-user-file.ts";

export async function readSeasonFile(path: string): Promise<SeasonFile> {
  const reading = parseSeasonFile(await readUserFile(path));
  if ("error" in reading) throw new UsageError(`Cannot use ${path}.\n${reading.error}`);
  return reading.value;
}
