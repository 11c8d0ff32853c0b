import { parseAbi, zeroAddress } from "viem";
import { type Address, lowerAddress } from "../../protocol/address.ts";
import { ACP } from "../../rpc/address-book.ts";
import { contractCall, tryCallAt } from "../../rpc/contract-call.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { codeAt } from "../../rpc/requests.ts";

const JOB_MANAGER = contractCall({
  address: ACP.v2Router,
  abi: parseAbi(["function jobManager() view returns (address)"]),
  functionName: "jobManager",
});

/** The contracts that log jobs. The router may replace its module, so each block is asked. */
export async function findJobContracts(reader: ChainReader, blocks: readonly number[]) {
  const answers = await reader.readAll(blocks.map((block) => tryCallAt(JOB_MANAGER, { block })));
  const modules = answers.flatMap((answer) =>
    answer.ok && answer.value !== zeroAddress ? [lowerAddress(answer.value)] : [],
  );
  return [...new Set<Address>([ACP.v1, ACP.v3, ...modules])];
}

/** The first block in which any ACP contract has code, or undefined if none has by `head`. */
export async function findFirstBlock(reader: ChainReader, head: number) {
  const hasCode = async (block: number) => {
    const codes = await reader.readAll(Object.values(ACP).map((address) => codeAt(address, block)));
    return codes.some((code) => code !== "0x");
  };
  if (!(await hasCode(head))) return undefined;

  let [without, withCode] = [-1, head];
  while (withCode - without > 1) {
    const middle = Math.floor((without + withCode) / 2);
    if (await hasCode(middle)) withCode = middle;
    else without = middle;
  }
  return withCode;
}
