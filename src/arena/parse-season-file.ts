import { type SeasonFile, seasonFileSchema } from "../protocol/arena/season-file.ts";
import { readSavedDocument } from "../protocol/saved-document.ts";
import type { Reading } from "../protocol/spelled-values.ts";

export function parseSeasonFile(bytes: Uint8Array): Reading<SeasonFile> {
  return readSavedDocument(bytes, seasonFileSchema);
}
