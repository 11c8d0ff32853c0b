import { SingleBar } from "cli-progress";
import type { Progress } from "../protocol/jobs.ts";
import type { Io } from "./io.ts";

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
