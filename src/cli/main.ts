import { systemRuntime } from "../core/runtime.ts";
import { EXIT } from "./io.ts";
import { runCli } from "./program.ts";

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await runCli(process.argv.slice(2), {
  // Standard output is for the result, and commands word their own warnings.
  runtime: { ...systemRuntime, log: () => {} },
  env: process.env,
  stdout: process.stdout,
  stderr: process.stderr,
  exitCode: EXIT.done,
});
