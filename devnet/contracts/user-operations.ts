// ERC-4337 with the makers' own EntryPoints and SimpleAccounts. No bundler runs: a bundle is a call.
import { zeroAddress } from "viem";
import {
  getUserOperationHash,
  toPackedUserOperation,
  type UserOperation,
} from "viem/account-abstraction";
import { concat, hashMessage } from "viem/utils";
import { defined } from "../../src/core/errors.ts";
import { type Hex, sha256Hex } from "../../src/core/hash.ts";
import { type Address, lowerAddress } from "../../src/protocol/address.ts";
import { BASE, chainIdSchema } from "../../src/protocol/chains.ts";
import { addressOf, authorize, ETHER, fund, type Signer, signerOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import { type Call, type Transaction, USUAL_GAS_PRICE_WEI } from "../chain/mine.ts";
import { compiled, published } from "./compile.ts";
import { callTo, type Placement, placeContracts, readContract, setUp } from "./place.ts";
import { usdcOn } from "./tokens.ts";

export const ENTRY_POINTS = {
  "0.6": "0x5ff137d4b0fdcd49dca30c7cf57e578a026d2789",
  "0.7": "0x0000000071727de22e5e9d8baf0edac6f37da032",
  "0.8": "0x4337084d9e255ff0702461cf8895ce9e3b5ff108",
  "0.9": "0x433709009b8330fda32311df1c2afa402ed8d009",
} as const satisfies Record<string, Address>;

export type EntryPointVersion = keyof typeof ENTRY_POINTS;
export const ENTRY_POINT_VERSIONS = Object.keys(ENTRY_POINTS) as EntryPointVersion[];

/** Simple7702Account, for the EntryPoints that have one. */
export const DELEGATES = {
  "0.8": addressOf("simple 7702 account 0.8"),
  "0.9": addressOf("simple 7702 account 0.9"),
};

const BUNDLER = addressOf("bundler");
/** Pays for any operation, and asks nothing. */
export const PAYMASTER = addressOf("paymaster");
/** Takes `TOKEN_PAYMASTER_FEE` of the sender's USDC after each operation. It needs an allowance. */
export const TOKEN_PAYMASTER = addressOf("token paymaster");
export const TOKEN_PAYMASTER_FEE = 20_000n;

export interface OperationAccount {
  address: Address;
  version: EntryPointVersion;
  owner: Signer;
}

export interface Operation {
  account: OperationAccount;
  /** One goes through `execute`, and several through `executeBatch`. If one reverts, it fails. */
  calls: readonly Call[];
  /** In place of the encoding of `calls`. */
  callData?: Hex;
  /** The key in its upper 192 bits, and that key's sequence number in the rest. */
  nonce: bigint;
  /** Without one, the account pays from its ETH. */
  paymaster?: Address;
  /** Has the factory create the account first. See `accountToCreate`. */
  createsAccount?: boolean;
}

const GAS_LIMITS = {
  callGasLimit: 1_000_000n,
  verificationGasLimit: 400_000n,
  preVerificationGas: 50_000n,
};
const PAYMASTER_GAS = 100_000n;
const BUNDLE_GAS_PER_OPERATION = 2_500_000n;

const artifact = (version: EntryPointVersion, name: string) =>
  published(`entrypoint-${version}/artifacts/${name}.json`);
const factoryOf = (version: EntryPointVersion) => addressOf(`simple account factory ${version}`);

/** The EntryPoints, their account factories, the delegates, both paymasters, and a funded bundler. */
export async function deployEntryPoints(
  chain: ChainClient,
  versions: readonly EntryPointVersion[] = ENTRY_POINT_VERSIONS,
): Promise<void> {
  const usdc = usdcOn(chainIdSchema.parse(chain.chainId)).address;
  await fund(chain, [BUNDLER]);
  await placeContracts(chain, [
    ...versions.map((version) => ({
      address: ENTRY_POINTS[version],
      artifact: artifact(version, "EntryPoint"),
    })),
    { address: PAYMASTER, artifact: compiled("Paymaster"), args: [zeroAddress, 0n] },
    {
      address: TOKEN_PAYMASTER,
      artifact: compiled("Paymaster"),
      args: [usdc, TOKEN_PAYMASTER_FEE],
    },
  ]);
  await placeContracts(chain, versions.flatMap(accountCodeFor));
  const deposits = versions.flatMap((version) =>
    [PAYMASTER, TOKEN_PAYMASTER].map((paymaster) => ({
      ...callTo(ENTRY_POINTS[version], artifact(version, "EntryPoint"), "depositTo", [paymaster]),
      value: 10n * ETHER,
    })),
  );
  await setUp(chain, deposits);
}

/** A SimpleAccount at `addressOf(label)`, for `deploySimpleAccounts`. */
export function simpleAccount(label: string, version: EntryPointVersion): OperationAccount {
  return { address: addressOf(label), version, owner: signerOf(`${label} owner`) };
}

/** Each is a proxy to the maker's code, as the factory makes them, and is given ETH. */
export async function deploySimpleAccounts(
  chain: ChainClient,
  accounts: readonly OperationAccount[],
): Promise<void> {
  const placements = accounts.map(async ({ address, version, owner }) => {
    const code = await readFactory(chain, version, "accountImplementation");
    const { data } = callTo(code, artifact(version, "SimpleAccount"), "initialize", [
      owner.address,
    ]);
    return { address, artifact: compiled("Erc1967Proxy"), args: [code, data] };
  });
  await placeContracts(chain, await Promise.all(placements));
  await fund(
    chain,
    accounts.map(({ address }) => address),
  );
}

/** A SimpleAccount that has no code until its first operation, which sets `createsAccount`. */
export async function accountToCreate(
  chain: ChainClient,
  label: string,
  version: EntryPointVersion,
): Promise<OperationAccount> {
  const owner = signerOf(`${label} owner`);
  const address = await readFactory(chain, version, "getAddress", [owner.address, 0n]);
  return { address, version, owner };
}

/** The plain account of this label, once `delegateAccount` has been mined for it. */
export function delegatedAccount(label: string, version: keyof typeof DELEGATES): OperationAccount {
  return { address: addressOf(label), version, owner: signerOf(label) };
}

/** The bundler's transaction that gives a plain account this code. It uses the account's `nonce`. */
export async function delegateAccount(
  label: string,
  delegate: Address,
  { nonce = 0, chainId = BASE }: { nonce?: number; chainId?: number } = {},
): Promise<Transaction> {
  const authorization = await authorize(label, { chainId, delegate, nonce });
  return { from: BUNDLER, to: BUNDLER, authorizationList: [authorization] };
}

/** The first nonce of a 152-bit key, as Virtuals' SDK draws one for each operation. */
export function randomNonce(seed: string): bigint {
  return BigInt(sha256Hex(seed).slice(0, 40)) << 64n;
}

/** The bundler's `handleOps`. All the accounts must use one EntryPoint. */
export function bundle(operations: readonly Operation[], chainId: number = BASE): Transaction {
  const { version } = defined(operations[0], "an operation to bundle").account;
  const signed = operations.map((operation) => signOperation(operation, chainId));
  const entryPoint = artifact(version, "EntryPoint");
  return {
    from: BUNDLER,
    ...callTo(ENTRY_POINTS[version], entryPoint, "handleOps", [signed, BUNDLER]),
    gas: BUNDLE_GAS_PER_OPERATION * BigInt(operations.length),
  };
}

/** The account's own `execute` or `executeBatch`. Its owner may also send this directly. */
export function callAccount({ address, version }: OperationAccount, calls: readonly Call[]): Call {
  const steps = calls.map(({ to, value = 0n, data = "0x" }) => ({ target: to, value, data }));
  const call = (name: string, args: unknown[]) =>
    callTo(address, artifact(version, "SimpleAccount"), name, args);
  const [first] = steps;
  if (first && steps.length === 1) return call("execute", [first.target, first.value, first.data]);

  const targets = steps.map(({ target }) => target);
  const values = steps.map(({ value }) => value);
  const inputs = steps.map(({ data }) => data);
  if (version === "0.7") return call("executeBatch", [targets, values, inputs]);
  if (version !== "0.6") return call("executeBatch", [steps]);
  if (values.some((value) => value > 0n)) throw new Error("A 0.6 batch cannot send ETH.");
  return call("executeBatch", [targets, inputs]);
}

function signOperation(operation: Operation, chainId: number) {
  const { version, owner } = operation.account;
  const userOperation = fillOperation(operation);
  const hash = getUserOperationHash({
    chainId,
    entryPointAddress: ENTRY_POINTS[version],
    entryPointVersion: version,
    userOperation,
  });
  const signsBareHash = version === "0.8" || version === "0.9";
  const signature = owner.sign(signsBareHash ? hash : hashMessage({ raw: hash }));
  const signed = { ...userOperation, signature };
  return version === "0.6" ? signed : toPackedUserOperation(signed);
}

function fillOperation(operation: Operation): UserOperation {
  const { account, calls, nonce, paymaster, createsAccount } = operation;
  const { address, version, owner } = account;
  const common = {
    ...GAS_LIMITS,
    sender: address,
    nonce,
    callData: operation.callData ?? defined(callAccount(account, calls).data),
    maxFeePerGas: USUAL_GAS_PRICE_WEI,
    maxPriorityFeePerGas: USUAL_GAS_PRICE_WEI,
    signature: "0x" as const,
  };
  const factory = artifact(version, "SimpleAccountFactory");
  const creation = createsAccount
    ? callTo(factoryOf(version), factory, "createAccount", [owner.address, 0n])
    : undefined;
  if (version === "0.6") {
    const initCode = creation ? concat([creation.to, defined(creation.data)]) : "0x";
    return { ...common, initCode, paymasterAndData: paymaster ?? "0x" };
  }
  return {
    ...common,
    factory: creation?.to,
    factoryData: creation?.data,
    paymaster,
    paymasterVerificationGasLimit: PAYMASTER_GAS,
    paymasterPostOpGasLimit: PAYMASTER_GAS,
  };
}

function accountCodeFor(version: EntryPointVersion): Placement[] {
  const args = [ENTRY_POINTS[version]];
  const factory = {
    address: factoryOf(version),
    artifact: artifact(version, "SimpleAccountFactory"),
    args,
  };
  if (version === "0.6" || version === "0.7") return [factory];
  const delegate = artifact(version, "Simple7702Account");
  // 0.8's has its EntryPoint's address built in.
  const takesEntryPoint = delegate.abi.some(({ type }) => type === "constructor");
  return [
    factory,
    { address: DELEGATES[version], artifact: delegate, args: takesEntryPoint ? args : [] },
  ];
}

async function readFactory(
  chain: ChainClient,
  version: EntryPointVersion,
  functionName: string,
  args: unknown[] = [],
): Promise<Address> {
  const factory = artifact(version, "SimpleAccountFactory");
  return lowerAddress(
    await readContract<Address>(chain, factoryOf(version), factory, functionName, args),
  );
}
