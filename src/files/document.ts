import { stripComments } from "jsonc-parser";
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import * as z from "zod";
import { describeError } from "../core/errors.ts";
import { inertText, shorten } from "../core/text.ts";
import { type FieldIssue, fitToSchema } from "./fit-to-schema.ts";
import { explainProseError, findProseFaults } from "./prose.ts";
import type { Reading } from "./spelled-values.ts";
import { FileError, foldName, readFileText } from "./text.ts";

const MAX_ISSUES_SHOWN = 20;

/**
 * Reads a JSON or YAML file as a person saved it: in any encoding, with comments, and with
 * numbers, dates and field names spelled in any way that has one meaning. An error lists each
 * fault with its line, and is safe to print. `proseFields` are kept whole, or refused.
 */
export function readSavedDocument<Schema extends z.ZodType>(
  bytes: Uint8Array,
  schema: Schema,
  proseFields: readonly string[] = [],
): Reading<z.output<Schema>> {
  try {
    return readDocument(withPlainIndents(readFileText(bytes)), schema, proseFields);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return { error: `The file cannot be read, because ${error.message}.` };
  }
}

function readDocument<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  proseFields: readonly string[],
): Reading<z.output<Schema>> {
  const lineCounter = new LineCounter();
  // The failsafe schema keeps every scalar as text; any other reads an unquoted 0x… as a number.
  const options = { schema: "failsafe", lineCounter, logLevel: "error" } as const;
  const isJson = /^\s*(?:[{[]|\/[/*])/.test(text);
  // JSON is YAML, once its comments are gone.
  const document = parseDocument(isJson ? stripComments(text, " ") : text, options);

  const [fault] = document.errors;
  const proseFaults = fault
    ? [explainProseError(text, fault.pos[0], isJson ? [] : proseFields) ?? []].flat()
    : findProseFaults(document, text, proseFields);
  if (proseFaults.length > 0) return { error: listFaults(proseFaults, lineCounter) };

  const tree = readTree(document);
  if ("error" in tree) return { error: inertText(tree.error) };

  const issues: FieldIssue[] = [];
  const fitted = fitToSchema(tree.value, schema, issues);
  const parsed = schema.safeParse(fitted, { error: sayMissing });
  if (parsed.success && issues.length === 0) return { value: parsed.data };

  const explained = new Set(issues.map(({ path }) => path.join()));
  issues.push(...(parsed.error?.issues ?? []).filter(({ path }) => !explained.has(path.join())));
  const faults = issues.map(({ path, message }) => ({
    offset: offsetOf(document, path),
    field: z.core.toDotPath(path),
    message,
  }));
  return { error: listFaults(faults, lineCounter) };
}

function listFaults(
  faults: readonly { offset: number; field: string; message: string }[],
  lineCounter: LineCounter,
): string {
  const lines = faults.slice(0, MAX_ISSUES_SHOWN).map(({ offset, field, message }) => {
    const { line } = lineCounter.linePos(offset);
    return inertText(shorten(`Line ${line}${field && `, ${field}`}: ${message}`, 300));
  });
  if (faults.length > lines.length) lines.push(`And ${faults.length - lines.length} more.`);
  return lines.join("\n");
}

/** Text copied from a web page is spaced with U+00A0, which YAML does not take for a space. */
function withPlainIndents(text: string): string {
  return text
    .replace(/^[ \u00a0]+/gm, (indent) => " ".repeat(indent.length))
    .replace(/^([ -]*\w+:)\u00a0/gm, "$1 ");
}

function readTree(document: Document): Reading<unknown> {
  const [fault] = document.errors;
  if (fault?.code === "MULTIPLE_DOCS") return { error: "The file holds more than one document." };
  if (fault) {
    return {
      error: `The file is not valid JSON or YAML: ${describeError(fault).replace(/:$/, ".")}`,
    };
  }
  if (document.contents === null) return { error: "The file is empty." };
  try {
    visit(document, { Pair: (_, pair) => (isBlank(pair.value) ? visit.REMOVE : undefined) });
    return { value: document.toJS() };
  } catch (error) {
    return { error: `The file is not valid JSON or YAML: ${describeError(error)}` };
  }
}

/** A field that is left empty or null is a field left out. */
function isBlank(node: unknown): boolean {
  return isScalar(node) && node.type === "PLAIN" && /^(?:|~|null)$/i.test(String(node.value));
}

function sayMissing(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined ? "This is missing." : undefined;
}

/** Where the field is written, or else the nearest thing around it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node = document.contents;
  for (const key of path) {
    const child = childOf(node, String(key));
    if (!isNode(child)) break;
    node = child;
  }
  return node?.range?.[0] ?? 0;
}

function childOf(node: unknown, key: string): unknown {
  if (isSeq(node)) return node.items[Number(key)];
  if (!isMap(node)) return undefined;
  return node.items.find((pair) => foldName(String(pair.key)) === foldName(key))?.value;
}
