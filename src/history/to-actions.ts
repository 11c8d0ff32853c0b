import { sha256Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import { PERMIT2 } from "../rpc/address-book.ts";
import type { Action, ActionLog, Call, Inclusion, Pull } from "./action.ts";
import { openCall } from "./calls.ts";
import type { CheckpointKey } from "./checkpoint.ts";
import { authorizerOf, knownTokenEvent, TOPICS } from "./events.ts";
import type { Evidence, Slice } from "./evidence.ts";
import { topicOf } from "./log.ts";

/**
 * Contracts that move a wallet's tokens only on its signature. Reports of tr-2.0 depend on this
 * list, so a longer one must be added beside it.
 */
const SETTLEMENT_CONTRACTS: readonly (Address | null)[] = [
  "0x402085c248eea27d92e8b30b2c58ed07f9e20001", // x402, exact
  "0x4020a4f3b7b90cca423b9fabcc0ce57c6c240002", // x402, up to
  "0x4020074e9df2ce1dee5a9c1b5c3f541d02a10003", // x402, batch
  "0x9008d19f58aabd9ed0d60971565aa8510560ab41", // CoW
  "0x6000da47483062a0d734ba3dc7576ce6a0b645c4", // UniswapX, exclusive Dutch orders
  "0x00000011f84b9aa48e5f8aa8b9897600006289be", // UniswapX, V2 Dutch orders
  "0x000000001ec5656dcdb24d90dfa42742738de729", // UniswapX, priority orders
];

/** What a transaction's evidence holds for the wallet, in order. */
export function toActions(
  key: CheckpointKey,
  evidence: Evidence,
): { actions: Action[]; pulls: Pull[] } {
  const { slices, rest, ...inclusion } = evidence;
  const isRelayed = rest !== null && wasSigned(key, rest);
  const signed = isRelayed ? [...slices, rest].sort((a, b) => a.position - b.position) : slices;
  return {
    actions: signed.map((slice) => toAction(key.wallet, inclusion, slice)),
    pulls: rest === null || isRelayed ? [] : pullsIn(key, inclusion, rest.logs),
  };
}

function toAction(wallet: Address, inclusion: Inclusion, slice: Slice): Action {
  const { isDelegateCall, ...fields } = slice;
  const { kind, position } = slice;
  const id =
    kind === "transaction" ? inclusion.txHash : sha256Hex(`${inclusion.txHash}:${position}`);
  // A relayer's call to anything but the wallet is the relayer's own.
  if (kind === "relayed" && slice.call?.to !== wallet) {
    return { ...inclusion, ...fields, id, call: null, calls: [], omittedCalldataBytes: 0 };
  }
  return { ...inclusion, ...fields, id, calls: callsOf(wallet, slice) };
}

function callsOf(wallet: Address, { kind, call, isDelegateCall, logs }: Slice): Call[] | null {
  if (call === null) return null;
  const isPlain = kind === "transaction" || kind === "safe-execution";
  if (isPlain && !isDelegateCall && call.data === "0x") return [call];
  const opened = openCall(wallet, { ...call, isDelegateCall });
  if (opened !== null || isDelegateCall) return opened;
  // A Safe calls itself to change its owners. A note that an account sends itself logs nothing.
  return kind === "safe-execution" || (isPlain && logs.length === 0) ? [call] : null;
}

/** Whether someone else's transaction moved or approved the wallet's tokens on its signature. */
function wasSigned({ chainId, wallet }: CheckpointKey, { call, logs }: Slice): boolean {
  const own = logs.filter((log) => knownTokenEvent(chainId, log)?.owner === wallet);
  if (own.length === 0) return false;
  return (
    call?.to === wallet ||
    SETTLEMENT_CONTRACTS.includes(call?.to ?? null) ||
    logs.some((log) => authorizerOf(chainId, log) === wallet) ||
    logs.some((log) => SETTLEMENT_CONTRACTS.includes(log.address) && names(log, wallet)) ||
    own.some((log) => isGrant(chainId, log, own, call?.data ?? "0x"))
  );
}

const names = (log: ActionLog, wallet: Address) => log.topics.includes(topicOf(wallet));

/**
 * Some tokens log what is left of an allowance beside each transfer that spends it. A permit beside
 * a transfer looks the same, but its amount was signed and so is in the calldata.
 */
function isGrant(chainId: ChainId, log: ActionLog, own: readonly ActionLog[], input: string) {
  if (knownTokenEvent(chainId, log)?.kind !== "approval") return false;
  if (log.address === PERMIT2 || input.includes(log.data.slice(2))) return true;
  return !own.some(
    (other) =>
      other.address === log.address &&
      other.topics[0] === TOPICS.transfer &&
      Math.abs(other.position - log.position) === 1,
  );
}

function pullsIn(
  { chainId, wallet }: CheckpointKey,
  inclusion: Inclusion,
  logs: readonly ActionLog[],
) {
  return logs.flatMap((log): Pull[] => {
    const event = knownTokenEvent(chainId, log);
    if (event?.kind !== "transfer" || event.owner !== wallet) return [];
    const { token, other: to, amount } = event;
    return [{ ...inclusion, position: log.position, token, to, amount: String(amount) }];
  });
}
