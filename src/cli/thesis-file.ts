import { type Document, isNode, isScalar, type Node, type Scalar, visit } from "yaml";
import * as z from "zod";
import { shorten } from "../core/text.ts";
import { type Fault, readSavedDocument } from "../files/document.ts";
import { foldName } from "../files/text.ts";
import { allocationSchema, thesisSchema } from "../protocol/arena/intent.ts";
import { dateSchema, hexInput } from "../protocol/scalars.ts";
import { UsageError } from "./io.ts";
import { readUserFile } from "./user-files.ts";

/** A thesis, or a whole intent: what the file leaves out comes from the season. */
const thesisFileSchema = z.strictObject({
  name: z.string().optional(),
  manifestHash: hexInput(32).optional(),
  session: dateSchema.optional(),
  sequence: z.int().min(0).optional(),
  ...thesisSchema.shape,
  allocations: z.array(z.strictObject({ ...allocationSchema.shape, weightBps: z.int() })),
});

const PROSE_FIELDS = ["name", "thesis", "declined", "blindSpots"];

/** Several times what an intent may hold, in any encoding and with comments. */
const MAX_BYTES = 1024 * 1024;

export type ThesisFile = z.output<typeof thesisFileSchema>;

export async function readThesisFile(path: string): Promise<ThesisFile> {
  const bytes = await readUserFile(path, MAX_BYTES);
  if (bytes.length > MAX_BYTES) throw new UsageError(`${path} is over 1 MiB, so it is no thesis.`);
  const reading = readSavedDocument(bytes, thesisFileSchema, findProseFaults);
  if ("error" in reading) throw new UsageError(`Cannot use ${path}.\n${reading.error}`);
  return reading.value;
}

/**
 * YAML drops parts of unquoted text in silence: all after " #", and a leading "&" or "!" word.
 * A thesis is signed and published for good, so each such place is refused.
 */
function findProseFaults(document: Document, text: string): Fault[] {
  const faults: Fault[] = [];
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isNode(value)) return;
      const field = PROSE_FIELDS.find((name) => foldName(name) === foldName(String(key.value)));
      if (field === undefined) return;
      const remedy = `Write "${field}: |", and the text on the lines below it, indented evenly.`;

      // A quoted key is JSON's, where the remedy would be wrong.
      const isBroken = !isScalar(value) || hasSyntaxError(document, text, key, value);
      if (isBroken && key.type === "PLAIN") {
        const cause = `YAML gives ": ", quotes, indentation and a leading symbol a meaning of its own.`;
        faults.push({ offset: key.range?.[0], field, message: `${cause} ${remedy}` });
        return;
      }
      const offset = isScalar(value) ? findDroppedText(text, key, value) : undefined;
      if (offset === undefined) return;
      const words = shorten(/.*/.exec(text.slice(offset))?.[0].trim() ?? "", 30);
      faults.push({ offset, field, message: `"${words}" would be left out. ${remedy}` });
    },
  });
  return faults;
}

function hasSyntaxError({ errors }: Document, text: string, key: Node, value: Node): boolean {
  const start = key.range?.[0] ?? 0;
  const end = `${text}\n`.indexOf("\n", (value.range?.[1] ?? 0) - 1);
  return errors.some(({ pos: [offset] }) => offset >= start && offset <= end);
}

/** The offset of a comment or marker that looks like part of the value. */
function findDroppedText(text: string, key: Scalar, value: Scalar): number | undefined {
  const [keyStart = 0, keyEnd = 0] = key.range ?? [];
  const [start = 0, end = 0] = value.range ?? [];
  const skip = (offset: number, pattern: RegExp) => {
    const skipped = pattern.exec(text.slice(offset))?.[0];
    return skipped === undefined ? undefined : offset + skipped.length;
  };
  // A comment line that is indented under the field looks like more of its text.
  const keyColumn = keyStart - (text.lastIndexOf("\n", keyStart) + 1);
  const indentedComment = new RegExp(String.raw`^(?:[ \t]*\n)+ {${keyColumn + 1},}(?=#)`);

  if (value.type?.startsWith("BLOCK")) {
    return skip(start, /^\S+[ \t]+(?=#\S)/) ?? skip(end - 1, indentedComment);
  }
  // After a closing quote "# note" is plainly a comment, and "#1 pick" is not.
  if (value.type !== "PLAIN") return skip(end, /^[ \t]+(?=#\S)/);
  // A name is no sentence, so "# words" after it is a comment. "Agent # 2" is still refused.
  const isName = foldName(String(key.value)) === "name";
  const comment = isName ? /^[ \t]*(?=#(?![ \t]+\p{L}))/u : /^[ \t]*(?=#)/;
  return skip(keyEnd, /^:\s*(?=[#&!])/) ?? skip(end, comment) ?? skip(end, indentedComment);
}
