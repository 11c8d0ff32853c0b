import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { eventually } from "./wait.ts";

/** Runs a `trackrecord serve` command line on a free port until it is ready, and stops it with the test. */
export async function spawnServer([program, ...args], options) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(program, [...args, ...port, "--json"], options);
  const closed = once(child, "close");
  const server = {
    log: "",
    get: async (path) => (await fetch(server.url + path)).json(),
    async stop(signal = "SIGINT") {
      child.kill(signal);
      await closed;
    },
  };
  onTestFinished(() => server.stop());
  child.stderr.on("data", (data) => {
    server.log += data;
  });
  const ended = closed.then(() => Promise.reject(new Error(`serve ended:\n${server.log}`)));
  const [line] = await Promise.race([once(child.stdout, "data"), ended]);
  return Object.assign(server, JSON.parse(line));
}

/** Asks for a grade, and gives its envelope. */
export async function gradeOnServer(server, wallet) {
  const reply = await fetch(`${server.url}/v1/wallets/base/${wallet}`, { method: "POST" });
  const job = await reply.json();
  await eventually(async () => (await server.get(job.url)).state === "done");
  return server.get(job.resultUrl);
}

export function settingsFile(settings) {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
}
