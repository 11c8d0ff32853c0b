import { toFunctionSelector } from "viem/utils";
import { isRegistered } from "../../attestation/eas.ts";
import { SCHEMAS } from "../../attestation/schemas.ts";
import { UnavailableError } from "../../core/errors.ts";
import { tryCallAt } from "../../rpc/contract-call.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { codeAt, parseBigint } from "../../rpc/requests.ts";
import type { ExpectedContract } from "./expected-contracts.ts";
import { type Finding, finding } from "./finding.ts";

export function checkContract(pool: ChainReader, contract: ExpectedContract): Promise<Finding> {
  const { name, address, isOptional, test } = contract;
  const wrong = (detail: string) => finding(name, isOptional ? "warn" : "fail", detail);
  return unlessUnavailable(name, async () => {
    const code = await pool.read(codeAt(address, "latest"));
    if (code === "0x") return wrong(`${address} has no code.`);
    if (test === undefined) return finding(name, "ok", `${address} has code.`);

    const argument = test.argument?.toString(16).padStart(64, "0") ?? "";
    const data = `${toFunctionSelector(test.signature)}${argument}` as const;
    const call = { to: address, data, decode: parseBigint };
    const outcome = await pool.read(tryCallAt(call, { block: "latest" }));
    if (outcome.ok && outcome.value === BigInt(test.answer)) {
      return finding(name, "ok", `${address} answers ${test.signature} rightly.`);
    }
    return wrong(`${address} is another contract: ${test.signature} is not ${test.answer}.`);
  });
}

export function checkSchemas(pool: ChainReader): Promise<Finding>[] {
  return Object.entries(SCHEMAS).map(([kind, schema]) => {
    const check = `${kind} schema`;
    return unlessUnavailable(check, async () =>
      (await isRegistered(pool, schema))
        ? finding(check, "ok", "Registered.")
        : finding(check, "warn", "Not registered. Run `trackrecord register-schemas`."),
    );
  });
}

async function unlessUnavailable(check: string, read: () => Promise<Finding>): Promise<Finding> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof UnavailableError)) throw error;
    return finding(check, "fail", `Not checked. ${error.message}.`);
  }
}
