import { Writable } from "node:stream";
import { runCli } from "../../src/cli/program.ts";
import { testRuntime } from "./runtime.ts";

/** Runs a `trackrecord` command line in this process. */
export async function cli(args, { env = {}, runtime = testRuntime({ now: Date.now }) } = {}) {
  const output = { stdout: "", stderr: "" };
  const capture = (name) =>
    new Writable({
      write(chunk, _encoding, done) {
        output[name] += chunk;
        done();
      },
    });
  const io = { runtime, env, stdout: capture("stdout"), stderr: capture("stderr"), exitCode: 0 };
  const exitCode = await runCli(args, io);
  return { exitCode, ...output };
}
