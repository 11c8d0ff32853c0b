// Writes src/venues/bytecode.ts. Run it after changing src/venues/solidity/.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PROJECT_ROOT } from "../worker/project-files.ts";

const FOLDER = join(PROJECT_ROOT, "src", "venues");
export const BYTECODE_FILE = join(FOLDER, "bytecode.ts");

const PROGRAMS = [
  { constant: "READ_EACH_CODE", file: "Reads.sol", name: "ReadEach" },
  { constant: "FIND_POOLS_CODE", file: "Reads.sol", name: "FindPools" },
  { constant: "QUOTE_STEPS_CODE", file: "Quotes.sol", name: "QuoteSteps" },
];

export function bytecodeModule(): string {
  const sources = PROGRAMS.map(({ file }) => [
    file,
    { content: readFileSync(join(FOLDER, "solidity", file), "utf8") },
  ]);
  const input = {
    language: "Solidity",
    sources: Object.fromEntries(sources),
    settings: {
      // No newer opcode, so that the code runs at old blocks too.
      evmVersion: "paris",
      optimizer: { enabled: true, runs: 1 },
      metadata: { appendCBOR: false },
      outputSelection: { "*": { "*": ["evm.bytecode.object"] } },
    },
  };
  const solc = createRequire(import.meta.url)("solc");
  const { contracts, errors } = JSON.parse(solc.compile(JSON.stringify(input)));
  const constants = PROGRAMS.map(({ constant, file, name }) => {
    const code = contracts?.[file]?.[name]?.evm.bytecode.object;
    if (code === undefined) throw new Error(JSON.stringify(errors, null, 2));
    return `export const ${constant} =\n  "0x${code}";\n`;
  });
  const header = "// Compiled from solidity/ by devnet/contracts/build-quote-programs.ts.\n";
  return [header, ...constants].join("\n");
}

if (import.meta.main) writeFileSync(BYTECODE_FILE, bytecodeModule());
