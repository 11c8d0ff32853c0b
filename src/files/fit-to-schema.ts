import * as z from "zod";
import { shorten } from "../core/text.ts";
import { type Reading, readBoolean, readDate, readNumber } from "./spelled-values.ts";
import { foldName } from "./text.ts";

export interface FieldIssue {
  path: PropertyKey[];
  message: string;
}

/**
 * Turns a tree whose leaves are all text into what the schema expects at each place. Only the
 * schema can tell that `0x42…` is an address and `"30"` a number. What fits nowhere is left as it
 * is, for the schema to refuse.
 */
export function fitToSchema(
  tree: unknown,
  schema: z.core.$ZodType,
  issues: FieldIssue[],
  path: PropertyKey[] = [],
): unknown {
  const expected = unwrap(schema, tree);
  if (typeof tree === "string") {
    const reading = readScalar(tree.trim(), expected);
    if ("value" in reading) return reading.value;
    issues.push({ path, message: `"${shorten(tree, 40)}" ${reading.error}` });
    return tree;
  }
  if (Array.isArray(tree)) {
    if (!(expected instanceof z.ZodArray)) return tree;
    return tree.map((item, index) => fitToSchema(item, expected.element, issues, [...path, index]));
  }
  const isObject = typeof tree === "object" && tree !== null && expected instanceof z.ZodObject;
  return isObject ? fitFields(tree, expected, issues, path) : tree;
}

function fitFields(tree: object, schema: z.ZodObject, issues: FieldIssue[], path: PropertyKey[]) {
  const fields = new Map<string, unknown>();
  for (const [written, value] of Object.entries(tree)) {
    const name = Object.keys(schema.shape).find((key) => foldName(key) === foldName(written));
    if (name === undefined) {
      fields.set(written, value);
      continue;
    }
    if (fields.has(name)) issues.push({ path: [...path, name], message: "It is given twice." });
    fields.set(name, fitToSchema(value, schema.shape[name], issues, [...path, name]));
  }
  return Object.fromEntries(fields);
}

function readScalar(text: string, schema: z.core.$ZodType): Reading<unknown> {
  if (schema instanceof z.ZodNumber) return readNumber(text);
  if (schema instanceof z.ZodBoolean) return readBoolean(text);
  if (schema instanceof z.ZodISODate) return readDate(text);
  const choices = [...(schema._zod.values ?? [])];
  return { value: choices.find((choice) => foldName(String(choice)) === foldName(text)) ?? text };
}

function unwrap(schema: z.core.$ZodType, tree: unknown): z.core.$ZodType {
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodNullable;
  if (isWrapper) return unwrap(schema.unwrap(), tree);
  if (schema instanceof z.ZodPipe) return unwrap(schema.in, tree);
  if (schema instanceof z.ZodUnion) {
    const options = schema.options.map((option) => unwrap(option, tree));
    return options.find((option) => option instanceof z.ZodArray === Array.isArray(tree)) ?? schema;
  }
  return schema;
}
