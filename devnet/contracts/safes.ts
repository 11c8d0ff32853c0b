// Safes with one owner, on the makers' bytecode. Singletons and MultiSend are at their real addresses.
import { zeroAddress } from "viem";
import { concat, encodePacked, hashTypedData, pad, size } from "viem/utils";
import type { Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { addressOf, fund, type Signer, signerOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import type { Call, Transaction } from "../chain/mine.ts";
import { compiled, published } from "./compile.ts";
import { callTo, type Placement, placeContracts, setUp } from "./place.ts";

export const SAFE_RELEASES = {
  "1.3.0": {
    npmPackage: "@gnosis.pm/safe-contracts",
    name: "GnosisSafe",
    singleton: "0xd9db270c1b5e3bd161e8c8503c55ceabee709552",
    l2Singleton: "0x3e5c63644e683549055b9be8653de26e0b4cd36e",
    multiSend: "0xa238cbeb142c10ef7ad8442c6d1f9e89e07e7761",
    multiSendCallOnly: "0x40a2accbd92bca938b02010e17a5b8929b49130d",
  },
  "1.4.1": {
    npmPackage: "@safe-global/safe-contracts",
    name: "Safe",
    singleton: "0x41675c099f32341bf84bfc5382af534df5c7461a",
    l2Singleton: "0x29fcb43b46531bca003ddc8fcb67ffe91900c762",
    multiSend: "0x38869bf66a61cf6bdb996a6ae40d5853fd43b526",
    multiSendCallOnly: "0x9641d764fc13c8b624c04430c7356c1c7c8102e2",
  },
  "1.5.0": {
    npmPackage: "@safe-global/safe-smart-account",
    name: "Safe",
    singleton: "0xff51a5898e281db6dfc7855790607438df2ca44b",
    l2Singleton: "0xedd160febbd92e350d4d398fb636302fccd67c7e",
    multiSend: "0x218543288004cd07832472d464648173c77d7eb7",
    multiSendCallOnly: "0xa83c336b20401af773b6219ba5027174338d1836",
  },
} as const;

export type SafeVersion = keyof typeof SAFE_RELEASES;
export const SAFE_VERSIONS = Object.keys(SAFE_RELEASES) as SafeVersion[];

/** A module that acts for whoever asks. */
export const SAFE_MODULE = addressOf("safe module");
/** Sends the module's calls, and those that an owner only signed. */
const SAFE_RELAYER = addressOf("safe relayer");

export interface Safe {
  address: Address;
  version: SafeVersion;
  /** Whether it logs each call before making it. */
  hasL2Events: boolean;
  owner: Signer;
}

export interface ExecutionOptions {
  /** A failing call logs `ExecutionFailure` and uses the nonce. Otherwise it reverts everything. */
  survivesFailure?: boolean;
  /** The owner signs for this nonce, and the relayer sends it. Otherwise the owner sends it. */
  relayedNonce?: number;
  chainId?: number;
}

const CALL = 0;
const DELEGATE_CALL = 1;
const SAFE_TX_GAS = 1_000_000n;

const SAFE_TX_TYPES = {
  SafeTx: [
    { name: "to", type: "address" },
    { name: "value", type: "uint256" },
    { name: "data", type: "bytes" },
    { name: "operation", type: "uint8" },
    { name: "safeTxGas", type: "uint256" },
    { name: "baseGas", type: "uint256" },
    { name: "gasPrice", type: "uint256" },
    { name: "gasToken", type: "address" },
    { name: "refundReceiver", type: "address" },
    { name: "nonce", type: "uint256" },
  ],
} as const;

function artifact(version: SafeVersion, name: string, folder = "") {
  const { npmPackage } = SAFE_RELEASES[version];
  return published(`${npmPackage}/build/artifacts/contracts/${folder}${name}.sol/${name}.json`);
}

const singletonArtifact = (version: SafeVersion) => artifact(version, SAFE_RELEASES[version].name);
const handlerOf = (version: SafeVersion) => addressOf(`safe fallback handler ${version}`);

/** A Safe at `addressOf(label)`, for `deploySafes`. */
export function safeOf(label: string, version: SafeVersion, { hasL2Events = true } = {}): Safe {
  return { address: addressOf(label), version, hasL2Events, owner: signerOf(`${label} owner`) };
}

/**
 * Deploys these Safes and their versions' contracts, and gives ETH to them, their owners and the
 * relayer. Nothing is executed, so each nonce is 0 and no module is enabled.
 */
export async function deploySafes(chain: ChainClient, safes: readonly Safe[]): Promise<void> {
  const versions = [...new Set(safes.map(({ version }) => version))];
  await placeContracts(chain, [
    ...versions.flatMap(sharedContracts),
    { address: SAFE_MODULE, artifact: compiled("SafeModule") },
    ...safes.map(({ address, version, hasL2Events }) => {
      const { name, singleton, l2Singleton } = SAFE_RELEASES[version];
      const proxy = artifact(version, `${name}Proxy`, "proxies/");
      return { address, artifact: proxy, args: [hasL2Events ? l2Singleton : singleton] };
    }),
  ]);
  await fund(chain, [SAFE_RELAYER, ...safes.flatMap((safe) => [safe.address, safe.owner.address])]);
  await setUp(
    chain,
    safes.map(({ address, version, owner }) => {
      const noCall = [zeroAddress, "0x"];
      const noPayment = [zeroAddress, 0n, zeroAddress];
      const args = [[owner.address], 1n, ...noCall, handlerOf(version), ...noPayment];
      return callTo(address, singletonArtifact(version), "setup", args);
    }),
  );
}

/** The call by which a Safe enables `SAFE_MODULE`. Pass it to `executeSafe`. */
export function enableModule({ address, version }: Safe): Call {
  return callTo(address, singletonArtifact(version), "enableModule", [SAFE_MODULE]);
}

/** One `execTransaction`. Several calls go through MultiSend. */
export function executeSafe(
  safe: Safe,
  calls: readonly Call[],
  { survivesFailure = false, relayedNonce, chainId = BASE }: ExecutionOptions = {},
): Transaction {
  const { address, version, owner } = safe;
  const terms = {
    ...asOneCall(version, calls),
    safeTxGas: survivesFailure ? SAFE_TX_GAS : 0n,
    baseGas: 0n,
    gasPrice: 0n,
    gasToken: zeroAddress,
    refundReceiver: zeroAddress,
  };
  const execute = (signature: Hex) =>
    callTo(address, singletonArtifact(version), "execTransaction", [
      ...Object.values(terms),
      signature,
    ]);
  if (relayedNonce === undefined) {
    // A Safe takes this in place of the signature of an owner who is the sender.
    return { from: owner.address, ...execute(concat([pad(owner.address), pad("0x"), "0x01"])) };
  }
  const hash = hashTypedData({
    domain: { chainId, verifyingContract: address },
    types: SAFE_TX_TYPES,
    primaryType: "SafeTx",
    message: { ...terms, nonce: BigInt(relayedNonce) },
  });
  return { from: SAFE_RELAYER, ...execute(owner.sign(hash)) };
}

/** One execution through the module. If it fails, the transaction still succeeds. */
export function executeByModule(safe: Safe, calls: readonly Call[]): Transaction {
  const args = [safe.address, ...Object.values(asOneCall(safe.version, calls))];
  return { from: SAFE_RELAYER, ...callTo(SAFE_MODULE, compiled("SafeModule"), "execute", args) };
}

/** Signs for the Safe as its ERC-1271 check wants, for a permit or an x402 payment. */
export function safeSigner({ address, owner }: Safe, chainId: number = BASE): Signer {
  return {
    address,
    sign: (hash) =>
      owner.sign(
        hashTypedData({
          domain: { chainId, verifyingContract: address },
          types: { SafeMessage: [{ name: "message", type: "bytes" }] },
          primaryType: "SafeMessage",
          message: { message: hash },
        }),
      ),
  };
}

/** Its fields are in the order of `execTransaction`'s arguments. */
function asOneCall(version: SafeVersion, calls: readonly Call[]) {
  const steps = calls.map(({ to, value = 0n, data = "0x" as const }) => ({ to, value, data }));
  const [first] = steps;
  if (first && steps.length === 1) return { ...first, operation: CALL };

  const entries = steps.map(({ to, value, data }) =>
    encodePacked(
      ["uint8", "address", "uint256", "uint256", "bytes"],
      [CALL, to, value, BigInt(size(data)), data],
    ),
  );
  const { multiSend } = SAFE_RELEASES[version];
  const library = artifact(version, "MultiSend", "libraries/");
  const { data = "0x" } = callTo(multiSend, library, "multiSend", [concat(entries)]);
  return { to: multiSend, value: 0n, data, operation: DELEGATE_CALL };
}

function sharedContracts(version: SafeVersion): Placement[] {
  const { name, singleton, l2Singleton, multiSend, multiSendCallOnly } = SAFE_RELEASES[version];
  return [
    { address: singleton, artifact: singletonArtifact(version) },
    { address: l2Singleton, artifact: artifact(version, `${name}L2`) },
    { address: multiSend, artifact: artifact(version, "MultiSend", "libraries/") },
    { address: multiSendCallOnly, artifact: artifact(version, "MultiSendCallOnly", "libraries/") },
    {
      address: handlerOf(version),
      artifact: artifact(version, "CompatibilityFallbackHandler", "handler/"),
    },
  ];
}
