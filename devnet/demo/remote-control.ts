// How `npm run advance` reaches a running demo: through a loopback URL kept in a file per port.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describeError } from "../../src/core/errors.ts";
import { PROJECT_ROOT } from "../worker/project-files.ts";
import type { LiveDemo } from "./live-demo.ts";
import type { DemoDescription } from "./start-demo.ts";

export interface RunningDemo extends DemoDescription {
  port: number;
  pid: number;
  controlUrl: string;
}

type ControlLine = { say: string } | { error: string } | { done: true };

const FOLDER = join(PROJECT_ROOT, ".cache", "demos");

export async function serveControl(demo: LiveDemo, description: DemoDescription): Promise<void> {
  // A web page can reach loopback too, but cannot guess this path.
  const secretPath = `/${crypto.randomUUID()}/`;
  const server = createServer(async ({ url = "" }, response) => {
    if (!url.startsWith(secretPath)) return void response.writeHead(404).end();
    const write = (line: ControlLine) => response.write(`${JSON.stringify(line)}\n`);
    await demo
      .advance(Number(url.slice(secretPath.length)), (say) => write({ say }))
      .then(
        () => write({ done: true }),
        (error) => write({ error: describeError(error) }),
      );
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const controlUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}${secretPath}`;
  const port = Number(new URL(description.url).port);
  const running: RunningDemo = { ...description, port, pid: process.pid, controlUrl };
  const file = join(FOLDER, `${port}.json`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(file, JSON.stringify(running));
  process.on("exit", () => rmSync(file, { force: true }));
}

/** The demos of this checkout. One that was killed leaves its file behind, and is passed over. */
export function findRunningDemos(): RunningDemo[] {
  const names = existsSync(FOLDER) ? readdirSync(FOLDER) : [];
  return names
    .filter((name) => name.endsWith(".json"))
    .map((name): RunningDemo => JSON.parse(readFileSync(join(FOLDER, name), "utf8")))
    .filter(({ pid }) => isAlive(pid));
}

export async function requestAdvance(demo: RunningDemo, days: number, say: (line: string) => void) {
  const [response] = (await once(get(demo.controlUrl + days), "response")) as [IncomingMessage];
  for await (const text of createInterface(response)) {
    const line: ControlLine = JSON.parse(text);
    if ("done" in line) return;
    if ("error" in line) throw new Error(`The demo could not advance: ${line.error}`);
    say(line.say);
  }
  throw new Error("The demo stopped before it had advanced.");
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
