import type { Command } from "commander";
import { registerSchemas } from "../../attestation/register-schemas.ts";
import { attesterKeySchema } from "../../attestation/signer.ts";
import { SEPOLIA } from "../../protocol/chains.ts";
import { DEFAULT_RPC_URLS, endpointSchema } from "../../rpc/endpoint.ts";
import { type Io, print, printJson, UsageError } from "../io.ts";
import { repeatable } from "../options/common.ts";

const HELP = `
The key that pays is read from ATTESTER_KEY, so that it stays out of the process list. A schema
that is already registered, by anyone, is left alone.

Example:
  ATTESTER_KEY=$(cat attester.key) trackrecord register-schemas`;

export function addRegisterSchemasCommand(parent: Command, io: Io): void {
  parent
    .command("register-schemas")
    .description("register the report, root and season-head schemas with EAS on Sepolia")
    .option(
      "--rpc <url>",
      "a Sepolia endpoint; repeatable (default: SEPOLIA_RPC_URLS, or public ones)",
      repeatable(String),
    )
    .option("--json", "print the result as JSON")
    .addHelpText("after", HELP)
    .action(async (options: { rpc?: string[]; json?: boolean }) => {
      const urls = readUrls(io, options.rpc);
      const schemas = await registerSchemas({ urls, key: readKey(io), runtime: io.runtime });
      if (options.json) return printJson(io, { schemas });
      for (const { name, uid, txHash } of schemas) {
        const outcome = txHash === null ? "was already registered" : `registered in ${txHash}`;
        print(io, `${name} schema ${uid} ${outcome}`);
      }
    });
}

function readKey({ env }: Io) {
  if (!env.ATTESTER_KEY) throw new UsageError("Set ATTESTER_KEY to a key with some Sepolia ETH.");
  const key = attesterKeySchema.safeParse(env.ATTESTER_KEY);
  if (key.success) return key.data;
  throw new UsageError(`ATTESTER_KEY ${key.error.issues[0]?.message}.`);
}

/** Checked here, since commander would repeat a bad URL with its API key. */
function readUrls({ env }: Io, given: string[] | undefined): readonly string[] {
  const urls = given ?? env.SEPOLIA_RPC_URLS?.match(/[^\s,]+/g) ?? DEFAULT_RPC_URLS[SEPOLIA];
  const [issue] = urls.flatMap((url) => endpointSchema.safeParse(url).error?.issues ?? []);
  if (issue) throw new UsageError(`A Sepolia endpoint ${issue.message}.`);
  return urls;
}
