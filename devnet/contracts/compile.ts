import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Abi } from "viem";
import { defined } from "../../src/core/errors.ts";
import { type Hex, sha256Hex } from "../../src/core/hash.ts";
import { PROJECT_ROOT } from "../worker/project-files.ts";

export interface Artifact {
  abi: Abi;
  /** The init code. */
  bytecode: Hex;
}

type Artifacts = Record<string, Artifact>;

interface SolcOutput {
  errors?: { severity: string; formattedMessage: string }[];
  contracts: Record<string, Record<string, { abi: Abi; evm: { bytecode: { object: string } } }>>;
}

const require = createRequire(import.meta.url);
const OWN_SOURCES = join(import.meta.dirname, "solidity");
const compiledFolders = new Map<string, Artifacts>();

/** A contract from a folder of Solidity files, which is compiled once and kept in .cache/. */
export function compiled(name: string, folder = OWN_SOURCES): Artifact {
  const artifacts = compiledFolders.get(folder) ?? loadOrCompile(folder);
  compiledFolders.set(folder, artifacts);
  return defined(artifacts[name], `a contract named ${name} in ${folder}`);
}

/** A maker's own build, by its path under node_modules. */
export function published(path: string): Artifact {
  const { abi, bytecode } = require(path) as { abi: Abi; bytecode: string };
  return { abi, bytecode: `0x${bytecode.replace(/^0x/, "")}` };
}

function loadOrCompile(folder: string): Artifacts {
  const input = solcInput(folder);
  const key = sha256Hex(require("solc/package.json").version + input).slice(2, 18);
  const file = join(PROJECT_ROOT, ".cache", "solidity", `${key}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));

  const artifacts = runSolc(input);
  mkdirSync(dirname(file), { recursive: true });
  // Test processes compile at the same time, and none may read half a file.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(artifacts));
  renameSync(`${file}.${process.pid}`, file);
  return artifacts;
}

function solcInput(folder: string): string {
  const names = readdirSync(folder).filter((name) => name.endsWith(".sol"));
  const sources = names
    .sort()
    .map((name) => [name, { content: readFileSync(join(folder, name), "utf8") }]);
  return JSON.stringify({
    language: "Solidity",
    sources: Object.fromEntries(sources),
    settings: {
      evmVersion: "cancun",
      outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } },
    },
  });
}

function runSolc(input: string): Artifacts {
  const output: SolcOutput = JSON.parse(require("solc").compile(input));
  const errors = output.errors?.filter(({ severity }) => severity === "error") ?? [];
  if (errors.length > 0) throw new Error(errors.map((one) => one.formattedMessage).join("\n"));

  const contracts = Object.values(output.contracts).flatMap((file) => Object.entries(file));
  return Object.fromEntries(
    contracts.map(([name, { abi, evm }]) => [name, { abi, bytecode: `0x${evm.bytecode.object}` }]),
  );
}
