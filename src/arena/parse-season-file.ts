import { readSavedDocument } from "../files/document.ts";
import type { Reading } from "../files/spelled-values.ts";
import { type SeasonFile, seasonFileSchema } from "../protocol/arena/season-file.ts";

export function parseSeasonFile(bytes: Uint8Array): Reading<SeasonFile> {
  return readSavedDocument(bytes, seasonFileSchema);
}
