import { CENSUS_LIMITS } from "../../protocol/agents.ts";

/** Where a `tokenURI` says that its registration file is. */
export type FileLocation =
  | { kind: "none" }
  | { kind: "inline"; bytes: Uint8Array }
  | { kind: "remote"; url: string }
  | { kind: "unreadable"; error: string };

/** Version 0, or version 1 in base32 or base36, and then a path. */
const IPFS_PATH = /^(?:Qm[1-9A-HJ-NP-Za-km-z]{44}|[bk][a-z0-9]{49,})(?:\/[^\s\p{C}]*)?$/u;

export function locateFile(tokenUri: string): FileLocation {
  const uri = tokenUri.trim();
  if (uri === "") return { kind: "none" };
  if (uri.startsWith("{")) return inlineText(uri);
  if (/^%7b/i.test(uri)) return inlineText(percentDecode(uri));
  if (/^data:/i.test(uri)) return readDataUri(uri);

  const ipfsPath = uri.replace(/^(?:ipfs:\/\/)?(?:\/?ipfs\/)?/i, "");
  if (IPFS_PATH.test(ipfsPath)) return remote(`ipfs://${ipfsPath}`);
  if (/^https:\/\//i.test(uri) && URL.canParse(uri)) return remote(new URL(uri).href);
  return unreadable("The URI is none of https, IPFS, a data URI or JSON.");
}

function readDataUri(uri: string): FileLocation {
  const comma = uri.indexOf(",");
  if (comma === -1) return unreadable("The data URI has no comma before its content.");

  const content = percentDecode(uri.slice(comma + 1));
  // Plain JSON turns up under a base64 label too.
  const isBase64 = /;\s*base64/i.test(uri.slice(0, comma)) && !content.trim().startsWith("{");
  if (!isBase64) return inlineText(content);
  try {
    const binary = atob(content.replaceAll("-", "+").replaceAll("_", "/"));
    return { kind: "inline", bytes: Uint8Array.from(binary, (byte) => byte.charCodeAt(0)) };
  } catch {
    return unreadable("The data URI's content is not base64.");
  }
}

/** Text with a stray `%`, as in "100% uptime", was never encoded. */
function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function inlineText(text: string): FileLocation {
  return { kind: "inline", bytes: new TextEncoder().encode(text) };
}

function remote(url: string): FileLocation {
  const { urlCharacters } = CENSUS_LIMITS;
  if (url.length <= urlCharacters) return { kind: "remote", url };
  return unreadable(`The URL is longer than ${urlCharacters} characters.`);
}

function unreadable(error: string): FileLocation {
  return { kind: "unreadable", error };
}
