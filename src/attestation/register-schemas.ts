import { formatEther } from "viem";
import { UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Runtime } from "../core/runtime.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { SEPOLIA } from "../protocol/chains.ts";
import { endpointSchema } from "../rpc/endpoint.ts";
import { openLocalReader } from "../rpc/pool.ts";
import type { ChainReader } from "../rpc/reader.ts";
import { balanceAt, nonceAt } from "../rpc/requests.ts";
import { isRegistered, registerCall } from "./eas.ts";
import { withGasMargin } from "./fees.ts";
import { SCHEMAS, type Schema } from "./schemas.ts";
import { AttesterSetupError, connectSender, type Sender } from "./sender.ts";
import { createSigner, type Signer } from "./signer.ts";

const WAIT_MS = 3 * MINUTE_MS;
const LONGEST_PAUSE_MS = 4 * SECOND_MS;

export interface Registration extends Schema {
  name: string;
  /** Null when the schema was registered already. */
  txHash: Hex | null;
}

/** Registers each schema that Sepolia's registry lacks, and waits until it is mined. */
export async function registerSchemas(options: {
  urls: readonly string[];
  key: Hex;
  runtime: Runtime;
}): Promise<Registration[]> {
  const { urls, key, runtime } = options;
  const endpoints = urls.map((url) => endpointSchema.parse(url));
  const sender = await connectSender(endpoints, runtime);
  const reader = openLocalReader({ chainId: SEPOLIA, urls, runtime });
  const registrations: Registration[] = [];
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    let txHash: Hex | null = null;
    if (!(await isRegistered(reader, schema))) {
      txHash = await sendRegistration(reader, sender, createSigner(key), schema);
      await waitUntilRegistered(reader, runtime, schema, txHash);
    }
    registrations.push({ name, ...schema, txHash });
  }
  return registrations;
}

async function sendRegistration(
  reader: ChainReader,
  sender: Sender,
  signer: Signer,
  schema: Schema,
): Promise<Hex> {
  const call = registerCall(schema);
  const [nonce, balanceWei, fees, estimate] = await Promise.all([
    reader.read(nonceAt(signer.address, "latest")),
    reader.read(balanceAt(signer.address, "latest")),
    sender.fees(),
    sender.estimateGas(signer.address, call),
  ]);
  const gas = withGasMargin(estimate);
  const costWei = gas * fees.maxFeePerGas;
  if (costWei > balanceWei) {
    throw new AttesterSetupError(
      `${signer.address} holds ${formatEther(balanceWei)} Sepolia ETH, and a registration may cost ${formatEther(costWei)}. Fund it.`,
    );
  }
  const { raw, hash } = await signer.sign(call, { ...fees, nonce, gas });
  await sender.broadcast(raw);
  return hash;
}

async function waitUntilRegistered(
  reader: ChainReader,
  runtime: Runtime,
  schema: Schema,
  txHash: Hex,
): Promise<void> {
  const giveUpAt = runtime.pacingMs() + WAIT_MS;
  for (let pauseMs = 50; !(await isRegistered(reader, schema)); pauseMs *= 2) {
    if (runtime.pacingMs() > giveUpAt) {
      const message = `Transaction ${txHash} has not registered the schema yet. It is safe to run this again.`;
      throw new UnavailableError("rpc:sepolia", message);
    }
    await runtime.sleep(Math.min(pauseMs, LONGEST_PAUSE_MS));
  }
}
