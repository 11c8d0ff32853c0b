import { isRecord } from "../../core/is-record.ts";
import { readBounded } from "../../core/read-bounded.ts";
import { inertText, shorten } from "../../core/text.ts";
import { decodeSavedText } from "../../files/text.ts";
import { type AgentService, CENSUS_LIMITS } from "../../protocol/agents.ts";

/** All that is kept of a registration file. */
export interface Registration {
  name: string | null;
  description: string | null;
  services: AgentService[];
  x402Support: boolean | null;
}

export type FileOutcome = { registration: Registration } | { error: string };

export const FILE_TOO_LARGE = `The file is larger than ${CENSUS_LIMITS.registrationBytes / 1024} KiB.`;

/** Deflate packs about 1,000 to 1 at most, and a runtime may unpack a whole slice at once. */
const GZIP_SLICE_BYTES = 512;

/** Never throws: whatever is wrong with a file is its outcome. */
export async function parseFile(saved: Uint8Array): Promise<FileOutcome> {
  let bytes: Uint8Array | null;
  try {
    bytes = saved[0] === 0x1f && saved[1] === 0x8b ? await gunzip(saved) : saved;
  } catch {
    return { error: "The file's gzip data is damaged." };
  }
  if (bytes === null || bytes.length > CENSUS_LIMITS.registrationBytes) {
    return { error: FILE_TOO_LARGE };
  }
  let file: unknown;
  try {
    file = JSON.parse(decodeSavedText(bytes));
  } catch {
    return { error: "The file is not JSON." };
  }
  if (!isRecord(file)) return { error: "The file is not a JSON object." };
  return { registration: toRegistration(file) };
}

function gunzip(packed: Uint8Array): Promise<Uint8Array | null> {
  let offset = 0;
  const slices = new ReadableStream({
    pull(controller) {
      if (offset >= packed.length) return controller.close();
      controller.enqueue(packed.slice(offset, offset + GZIP_SLICE_BYTES));
      offset += GZIP_SLICE_BYTES;
    },
  });
  const unpacked = slices.pipeThrough(new DecompressionStream("gzip"));
  return readBounded(unpacked, CENSUS_LIMITS.registrationBytes);
}

function toRegistration(file: Record<string, unknown>): Registration {
  const services = [file.services, file.endpoints].flatMap(toServices);
  return {
    name: toLine(file.name, CENSUS_LIMITS.nameCharacters),
    description: toLine(file.description, CENSUS_LIMITS.descriptionCharacters),
    services: services.slice(0, CENSUS_LIMITS.services),
    x402Support: toBoolean(file.x402Support ?? file.x402support),
  };
}

/** From a list of objects or of URLs, or from an object of URLs by name. */
function toServices(listed: unknown): AgentService[] {
  if (Array.isArray(listed)) return listed.flatMap((entry) => toService(null, entry));
  if (!isRecord(listed)) return [];
  return Object.entries(listed).flatMap(([name, entry]) => toService(name, entry));
}

function toService(key: string | null, entry: unknown): AgentService[] {
  const fields = isRecord(entry) ? entry : { endpoint: entry };
  const target = fields.endpoint ?? fields.url ?? fields.serviceEndpoint ?? fields.uri;
  const endpoint = toLine(target, CENSUS_LIMITS.endpointCharacters);
  const label = fields.name ?? fields.type ?? fields.protocol ?? key;
  return endpoint === null ? [] : [{ name: toLine(label, CENSUS_LIMITS.nameCharacters), endpoint }];
}

function toLine(value: unknown, maxCharacters: number): string | null {
  if (typeof value !== "string" && typeof value !== "number") return null;
  const line = inertText(String(value).toWellFormed()).replace(/\s+/g, " ").trim();
  return line === "" ? null : shorten(line, maxCharacters);
}

function toBoolean(value: unknown): boolean | null {
  if (value === true || value === "true") return true;
  return value === false || value === "false" ? false : null;
}
