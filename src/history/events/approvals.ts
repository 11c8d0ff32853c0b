import { toEventSelector } from "viem/utils";
import type { Address } from "../../protocol/address.ts";
import { PERMIT2 } from "../../rpc/address-book.ts";
import { addressInTopic, addressInWord, type EventLog, hasShape, wordAt } from "./log.ts";
import type { ApprovalEvent, ApprovalScope } from "./types.ts";

const APPROVAL = toEventSelector("Approval(address,address,uint256)");
const APPROVAL_FOR_ALL = toEventSelector("ApprovalForAll(address,address,bool)");
const PERMIT2_APPROVAL = toEventSelector("Approval(address,address,address,uint160,uint48)");
const PERMIT2_PERMIT = toEventSelector("Permit(address,address,address,uint160,uint48,uint48)");
const PERMIT2_LOCKDOWN = toEventSelector("Lockdown(address,address,address)");

/** The upper half of each amount's range counts as unlimited. */
const ERC20_UNLIMITED = 2n ** 255n;
const PERMIT2_UNLIMITED = 2n ** 159n;
const MAX_UINT256 = 2n ** 256n - 1n;

export interface LoggedApproval {
  owner: Address;
  event: ApprovalEvent;
  /** Older tokens log what is left of an allowance each time that some of it is spent. */
  mayBeRemainder: boolean;
}

type Terms = Pick<ApprovalEvent, "via" | "token" | "spender" | "scope">;

export function decodeApproval(log: EventLog): LoggedApproval | undefined {
  const terms = log.address === PERMIT2 ? permit2Terms(log) : tokenTerms(log);
  if (terms === undefined) return undefined;
  return {
    owner: addressInTopic(log, 1),
    event: { kind: "approval", logIndex: log.logIndex, ...terms },
    mayBeRemainder: terms.via === "erc20" && wordAt(log, 0) !== MAX_UINT256,
  };
}

function tokenTerms(log: EventLog): Terms | undefined {
  // ERC-721's Approval has a fourth topic, and covers one item only.
  if (!hasShape(log, 3, 1)) return undefined;
  const parties = { token: log.address, spender: addressInTopic(log, 2) };
  if (log.topics[0] === APPROVAL) {
    return { via: "erc20", ...parties, scope: scopeOf(wordAt(log, 0), ERC20_UNLIMITED) };
  }
  if (log.topics[0] === APPROVAL_FOR_ALL) {
    return { via: "operator", ...parties, scope: wordAt(log, 0) === 0n ? "revoked" : "unlimited" };
  }
  return undefined;
}

function permit2Terms(log: EventLog): Terms | undefined {
  const [topic] = log.topics;
  if ((topic === PERMIT2_APPROVAL || topic === PERMIT2_PERMIT) && hasShape(log, 4, 2)) {
    return {
      via: "permit2",
      token: addressInTopic(log, 2),
      spender: addressInTopic(log, 3),
      scope: scopeOf(wordAt(log, 0), PERMIT2_UNLIMITED),
    };
  }
  if (topic === PERMIT2_LOCKDOWN && hasShape(log, 2, 2)) {
    return {
      via: "permit2",
      token: addressInWord(wordAt(log, 0)),
      spender: addressInWord(wordAt(log, 1)),
      scope: "revoked",
    };
  }
  return undefined;
}

function scopeOf(amount: bigint, unlimitedFrom: bigint): ApprovalScope {
  if (amount === 0n) return "revoked";
  return amount >= unlimitedFrom ? "unlimited" : "limited";
}
