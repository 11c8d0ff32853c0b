import { styleText } from "node:util";
import { SingleBar } from "cli-progress";
import type { Progress } from "../protocol/jobs.ts";
import type { Io } from "./io.ts";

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

/** Runs `work` under a progress bar on standard error. Logs and pipes get no bar. */
export async function withProgress<T>(
  io: Io,
  work: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  if (!io.stderr.isTTY) return work(() => {});
  const bar = new SingleBar({
    stream: io.stderr,
    format: "{bar} {value}/{total} {stage}",
    barsize: 24,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    emptyOnZero: true,
    clearOnComplete: true,
    // Otherwise it turns the terminal's line wrapping off, and Ctrl-C would leave it so.
    linewrap: true,
  });
  bar.start(0, 0, { stage: "connecting" });
  try {
    return await work(({ stage, done, total }) => {
      bar.setTotal(total);
      bar.update(done, { stage });
    });
  } finally {
    bar.stop();
  }
}
