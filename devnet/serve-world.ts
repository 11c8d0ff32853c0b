// Builds the world and keeps it running, so that test runs need not build it each time.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { PROJECT_ROOT } from "./worker/project-files.ts";
import { buildWorld } from "./world/open-world.ts";

const file = resolve(process.argv[2] ?? `${PROJECT_ROOT}/.cache/world.json`);
const { description } = await buildWorld();
mkdirSync(dirname(file), { recursive: true });
writeFileSync(file, JSON.stringify(description));
console.log(
  `The world is up until Ctrl-C. In another shell:\nexport TRACKRECORD_TEST_WORLD=${file}`,
);
