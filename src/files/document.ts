import { type ParseError, parse, stripComments } from "jsonc-parser";
import { type Document, isNode, isScalar, parseDocument, visit } from "yaml";
import * as z from "zod";
import { readDate } from "../core/dates.ts";
import { describeError } from "../core/errors.ts";
import { inertText, shorten } from "../core/text.ts";
import { FileError, foldName, readFileText } from "./text.ts";

export type Reading<T> = { value: T } | { error: string };
export type Fault = { offset?: number; field?: string; message: string };
type Field = z.core.JSONSchema.JSONSchema;

/** "10.000" does not match, since it could be ten or ten thousand. */
const NUMBER = /^[+-]?(\d+|\d{1,3}(([,_'’\s]\d{3})+|(\.\d{3}){2,}))(\.(?!\d{3}$)\d+)?(e\+?\d+)?$/i;
const THOUSANDS_MARKS = /[,_'’\s]|\.(?=\d{3}(\.|$))/g;

/** Reads JSON or YAML. An error gives up to 20 faults with their lines, and is safe to print. */
export function readSavedDocument<Schema extends z.ZodType>(
  bytes: Uint8Array,
  schema: Schema,
  findFaults: (document: Document, text: string) => Fault[] = () => [],
): Reading<z.output<Schema>> {
  try {
    const text = toYaml(readFileText(bytes));
    // The failsafe schema keeps scalars as text. Any other reads an unquoted 0x… as a number.
    const options = { schema: "failsafe", prettyErrors: false, logLevel: "error" } as const;
    const document = parseDocument(text, { ...options, customTags: ["null"] });
    const faults = findFaults(document, text);
    if (faults.length > 0) return refuse(text, faults);
    const [error] = document.errors;
    const message = `This is not valid JSON or YAML: ${error?.message}.`;
    if (error) return refuse(text, [{ offset: error.pos[0], message }]);

    fitToSchema(document, schema);
    const parsed = schema.safeParse(document.toJS(), { error: explain });
    if (parsed.success) return { value: parsed.data };
    const issues = parsed.error.issues.map(({ path, message }) => {
      const node = document.getIn(path, true) ?? document.getIn(path.slice(0, -1), true);
      return { offset: isNode(node) ? node.range?.[0] : 0, field: z.core.toDotPath(path), message };
    });
    return refuse(text, issues);
  } catch (error) {
    return { error: inertText(`The file cannot be read, because ${describeError(error)}.`) };
  }
}

/** JSON is YAML once its comments are gone. Text copied from a web page is spaced with U+00A0. */
function toYaml(text: string): string {
  if (text.trim() === "") throw new FileError("it is empty");
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return stripComments(text, " ");
  return text.replace(/^[ \u00a0-]*(\w+:\u00a0)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

/** Respells keys as the schema has them, types their values, and removes blank ones. */
function fitToSchema(document: Document, schema: z.ZodType): void {
  const fields = new Map<string, [string, Field]>();
  const collect = ({ jsonSchema }: { jsonSchema: Field }) => {
    for (const [name, field] of Object.entries(jsonSchema.properties ?? {})) {
      fields.set(foldName(name), [name, field as Field]);
    }
  };
  z.toJSONSchema(schema, { io: "input", override: collect });

  visit(document, {
    Map(_, map) {
      map.items = map.items.filter(({ value }) => !isScalar(value) || value.value !== null);
      for (const { key, value } of map.items) {
        const [name, field] = fields.get(foldName(String(key))) ?? [];
        if (!field || !isScalar(key)) continue;
        if (key.value !== name && map.has(name)) throw new FileError(`"${name}" is given twice`);
        key.value = name;
        if (isScalar(value)) value.value = convert(String(value.value).trim(), field);
      }
    },
  });
}

function convert(text: string, { type, format, ...field }: Field): unknown {
  if (type === "integer" && NUMBER.test(text)) return Number(text.replace(THOUSANDS_MARKS, ""));
  if (type === "boolean") return z.stringbool().safeParse(text).data ?? text;
  if (format === "date") return readDate(text) ?? text;
  const choices = field.enum ?? field.anyOf?.map((option) => option.const);
  return choices?.find((choice) => foldName(String(choice)) === foldName(text)) ?? text;
}

function explain({ input, expected, format }: z.core.$ZodRawIssue): string | undefined {
  const quoted = `"${shorten(String(input), 40)}"`;
  if (input === undefined) return "This is missing.";
  if (expected === "number") return `${quoted} is not a plain number. Write digits alone.`;
  return format === "date" ? `${quoted} is not one clear date. Write YYYY-MM-DD.` : undefined;
}

function refuse(text: string, faults: readonly Fault[]): { error: string } {
  const lines = faults.slice(0, 20).map(({ offset = 0, field, message }) => {
    const line = text.slice(0, offset).split("\n").length;
    return inertText(shorten(`Line ${line}${field ? `, ${field}` : ""}: ${message}`, 300));
  });
  if (faults.length > lines.length) lines.push(`And ${faults.length - lines.length} more.`);
  return { error: lines.join("\n") };
}
