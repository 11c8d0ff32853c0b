import { styleText } from "node:util";
import type { Io } from "../io.ts";

const LINE_WIDTH = 100;

export type Tone = "bold" | "dim" | "green" | "yellow" | "red";
export type Paint = (tone: Tone, text: string) => string;

export function painterFor(io: Io): Paint {
  if (!io.stdout.isTTY || io.env.NO_COLOR) return (_tone, text) => text;
  return (tone, text) => styleText(tone, text, { validateStream: false });
}

/** Breaks `text` between words, for a place that starts `indent` columns in. */
export function wrap(text: string, indent: number): string {
  const width = LINE_WIDTH - indent;
  const lines = text.match(new RegExp(`\\S(.{0,${width - 1}}(?=\\s|$)|\\S*)`, "g")) ?? [];
  return lines.join(`\n${" ".repeat(indent)}`);
}
