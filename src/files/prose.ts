import {
  type Document,
  isAlias,
  isCollection,
  isScalar,
  type Pair,
  type Scalar,
  visit,
} from "yaml";
import { shorten } from "../core/text.ts";
import { foldName } from "./text.ts";

// YAML drops parts of unquoted text without a word: all after " #", and a leading "&" or "!" word.
// Prose is signed and published for good, so each such place is refused.

export interface ProseFault {
  offset: number;
  field: string;
  message: string;
}

const SYMBOLS = `YAML gives ": ", quotes, indentation and a leading symbol a meaning of its own.`;

const COMMENT = String.raw`(?:#|//|/\*)`;

/** `text` is the document's source with its comments, at the same offsets. */
export function findProseFaults(
  document: Document,
  text: string,
  fields: readonly string[],
): ProseFault[] {
  const aliased = new Set<string>();
  const anchored = new Set<string | undefined>();
  visit(document, {
    Alias: (_, alias) => void aliased.add(alias.source),
    Value: (_, node) => void anchored.add(node.anchor),
  });
  const faults: ProseFault[] = [];
  visit(document, {
    Pair(_, pair) {
      const field = fields.find((name) => foldName(name) === foldName(String(pair.key)));
      const cause =
        field && isScalar(pair.key) && findCause(pair as Pair<Scalar>, text, { aliased, anchored });
      if (cause) faults.push({ field, offset: cause.offset, message: advise(field, cause.what) });
    },
  });
  return faults;
}

/** For a parser's error: the prose field in which it lies, if any, and how to write that field. */
export function explainProseError(
  text: string,
  offset: number,
  fields: readonly string[],
): ProseFault | undefined {
  const lineEnd = text.indexOf("\n", offset);
  const upToLine = text.slice(0, lineEnd === -1 ? undefined : lineEnd);
  const errorIndent = /^[ -]*/.exec(upToLine.slice(upToLine.lastIndexOf("\n") + 1))?.[0].length;
  const openings = [...upToLine.matchAll(/^([ -]*)(\w[\w -]*):(?=\s|$)/gm)];
  // The field opens on the error's own line, or is the nearest one that the line is indented under.
  const candidates = [
    openings.findLast(({ index }) => index > upToLine.lastIndexOf("\n")),
    openings.findLast(([, indent = ""]) => indent.length < (errorIndent ?? 0)),
  ];
  const field = fields.find((name) =>
    candidates.some((opening) => foldName(opening?.[2] ?? "") === foldName(name)),
  );
  return field === undefined ? undefined : { field, offset, message: advise(field, SYMBOLS) };
}

function findCause(
  { key, value }: Pair<Scalar>,
  text: string,
  { aliased, anchored }: Record<"aliased" | "anchored", ReadonlySet<unknown>>,
) {
  const [keyStart = 0, keyEnd = 0] = key.range ?? [];
  if (isCollection(value)) {
    return { offset: keyStart, what: "YAML reads this as a list or as fields, and not as text." };
  }
  if (isAlias(value) && !anchored.has(value.source)) return { offset: keyStart, what: SYMBOLS };
  if (!isScalar(value) || !value.range) return undefined;
  const [start, end] = value.range;
  const dropped = (offset: number) => {
    const words = shorten(/.*/.exec(text.slice(offset))?.[0].trim() ?? "", 30);
    return { offset, what: `"${words}" would be left out of the text.` };
  };
  const droppedAt = (from: number, pattern: string) => {
    const lead = new RegExp(pattern).exec(text.slice(from))?.[0];
    return lead === undefined ? undefined : dropped(from + lead.length);
  };

  // In a file of braces, "//" outside double quotes was removed as a comment before it was parsed.
  const comment = text.slice(start, end).search(/\/[/*]/);
  const isCut = comment !== -1 && !/\/[/*]/.test(String(value.value));
  if (isCut && !value.type?.startsWith("BLOCK")) return dropped(start + comment);

  const isPlain = value.type === "PLAIN";
  const hasMarker = value.tag || (value.anchor && !aliased.has(value.anchor));
  if (isPlain && hasMarker) return droppedAt(keyEnd, "^[^&!]*");

  // A comment line that is indented under the field looks like more of its text.
  const keyColumn = keyStart - (text.lastIndexOf("\n", keyStart) + 1);
  const indentedComment = String.raw`^(?:[ \t]*\n)+ {${keyColumn + 1},}(?=#)`;
  if (isPlain) {
    // A name is no sentence, so "# words" after it is a comment. "Agent # 2" is still refused.
    const isName = foldName(String(key.value)) === "name";
    if (isName && /^[ \t]+#[ \t]+\p{L}/u.test(text.slice(end))) return undefined;
    return (
      droppedAt(keyEnd, String.raw`^:\s*(?=${COMMENT})`) ??
      droppedAt(end, String.raw`^[ \t]*(?=${COMMENT})`) ??
      droppedAt(end, indentedComment)
    );
  }
  if (value.type?.startsWith("BLOCK")) {
    return droppedAt(start, String.raw`^\S+[ \t]+(?=#\S)`) ?? droppedAt(end - 1, indentedComment);
  }
  // After a closing quote "# note" is plainly a comment, and "#1 pick" is not.
  return droppedAt(end, String.raw`^[ \t]+(?=#\S)`);
}

function advise(field: string, cause: string): string {
  return `${cause} Write "${field}: |", and the text on the lines below it, indented evenly.`;
}
