import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { BundleError } from "./findings.ts";

export type ByteSource = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Several times the largest part that a season's limits allow, indented. */
const MAX_OBJECT_CHARACTERS = 16 * 2 ** 20;

/** What may stand between objects: an array's punctuation, BOMs, and the Ctrl-Z of DOS editors. */
const BETWEEN_OBJECTS = new Set("[], \t\r\n\uFEFF\u001a");

/**
 * The text of each object of a JSON array, however it is indented, or of each line of JSON Lines.
 * It holds one object at a time. An object that the source ends inside is left out.
 */
export async function* splitObjects(source: ByteSource): AsyncGenerator<string> {
  let carried = "";
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  for await (const text of decodeStream(source)) {
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      const character = text.charAt(index);
      if (isInString) {
        isInString = isEscaped || character !== '"';
        isEscaped = !isEscaped && character === "\\";
      } else if (character === "{") {
        if (depth++ === 0) start = index;
      } else if (depth === 0) {
        if (!BETWEEN_OBJECTS.has(character)) throw notABundle("it is not a JSON array of objects");
      } else if (character === '"') {
        isInString = true;
      } else if (character === "}" && --depth === 0) {
        yield carried + text.slice(start, index + 1);
        carried = "";
      }
    }
    if (depth > 0) carried += text.slice(start);
    if (carried.length > MAX_OBJECT_CHARACTERS) throw notABundle("one of its parts is over 16 MiB");
  }
}

async function* decodeStream(source: ByteSource): AsyncGenerator<string> {
  let decode: ((bytes: Uint8Array) => string) | undefined;
  let firstByte: number | undefined;
  for await (const chunk of source) {
    const bytes = firstByte === undefined ? chunk : Uint8Array.from([firstByte, ...chunk]);
    // It takes two bytes to tell the encoding.
    firstByte = decode === undefined && bytes.length === 1 ? bytes[0] : undefined;
    if (firstByte !== undefined || bytes.length === 0) continue;
    decode ??= strictDecoder(getBOMEncoding(bytes) ?? "utf-8");
    yield decode(bytes);
  }
}

/**
 * Signatures cover exact bytes, so invalid text is refused. A repair would look like a bad
 * signature.
 */
function strictDecoder(encoding: string): (bytes: Uint8Array) => string {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: false });
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: true });
    } catch {
      throw notABundle("it is neither UTF-8 nor UTF-16 text. Download it again, with curl -o");
    }
  };
}

function notABundle(cause: string): BundleError {
  return new BundleError("format", `This is not a season's bundle: ${cause}.`);
}
