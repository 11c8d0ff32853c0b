import { toFunctionSelector } from "viem/utils";
import type { Address } from "../../src/protocol/address.ts";
import type { ChainClient } from "../chain/client.ts";
import type { Call } from "../chain/mine.ts";
import { compiled } from "./compile.ts";
import { callTo, placeContracts } from "./place.ts";

/** Contracts that accept any call and any payment, standing for whatever an agent uses. */
export function deployServices(chain: ChainClient, addresses: readonly Address[]): Promise<void> {
  const artifact = compiled("Service");
  return placeContracts(
    chain,
    addresses.map((address) => ({ address, artifact })),
  );
}

/** A call with the selector of `action()`. A service reverts on the action "fail". */
export function useService(service: Address, action: string): Call {
  return { to: service, data: toFunctionSelector(`${action}()`) };
}

/** Contract wallets, which also serve as the code that an EIP-7702 account delegates to. */
export function deploySmartAccounts(
  chain: ChainClient,
  addresses: readonly Address[],
): Promise<void> {
  const artifact = compiled("SmartAccount");
  return placeContracts(
    chain,
    addresses.map((address) => ({ address, artifact })),
  );
}

export function executeAs(account: Address, calls: readonly Call[]): Call {
  const steps = calls.map(({ to, value = 0n, data = "0x" }) => ({ to, value, data }));
  return callTo(account, compiled("SmartAccount"), "execute", [steps]);
}

/** A CREATE by the account's code, which uses one of the account's nonces. */
export function createAs(account: Address): Call {
  return callTo(account, compiled("SmartAccount"), "createContract");
}

/** A contract that passes on the ETH that it is sent, and logs nothing. */
export function deployForwarder(chain: ChainClient, address: Address): Promise<void> {
  return placeContracts(chain, [{ address, artifact: compiled("Forwarder") }]);
}

export function forwardEther(forwarder: Address, to: Address, value: bigint): Call {
  return { ...callTo(forwarder, compiled("Forwarder"), "forward", [to]), value };
}

/** A contract that answers any call by logging a `Transfer` from the caller to `recipient`. */
export function deployFalseLogger(
  chain: ChainClient,
  address: Address,
  recipient: Address,
): Promise<void> {
  return placeContracts(chain, [{ address, artifact: compiled("FalseLogger"), args: [recipient] }]);
}
