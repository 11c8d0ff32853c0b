export interface ListSource {
  /** Reports name it, so it is part of their hashes. */
  name: string;
  /** A URL, or in the CLI a path. */
  location: string;
  /** The column or key that holds the listed addresses. */
  field?: string;
}

const MAX_NAME_LENGTH = 64;
const SOURCE = /^(?:([\w.-]+)(?::([^=/\\]+))?=)?(.*)$/s;

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/**
 * Reads `name=location`, `name:field=location`, or a location alone. That takes the file's name
 * without its extension, so a list has one name whether it is downloaded or read from disk.
 */
export function parseListSource(text: string): ListSource | { error: string } {
  const [, given, field, location = ""] = SOURCE.exec(text.trim()) ?? [];
  if (location === "")
    return { error: "A list is a file or URL, with name= before it to name it." };
  if (isUrl(location) && !URL.canParse(location)) return { error: "The list's URL is not valid." };
  return { name: toName(given ?? fileStem(location)), location, ...(field && { field }) };
}

/**
 * Formats a list for ADDRESS_LISTS, where spaces separate lists. Spaces in a field are not
 * significant.
 */
export function formatListSource({ name, field, location }: ListSource): string {
  return `${name}${field ? `:${field.replace(/\s/g, "")}` : ""}=${location}`;
}

function fileStem(location: string): string {
  const path = isUrl(location) ? decodePath(new URL(location).pathname) : location;
  const fileName = path.split(/[/\\]/).findLast(Boolean) ?? "";
  return fileName.replace(/(?<=.)\.[a-z]+$/i, "");
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Plain enough to need no escaping, and the same whichever way a file system spells accents. */
function toName(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z0-9_.-]+/g) ?? ["list"];
  return words.join("-").slice(0, MAX_NAME_LENGTH);
}
