import * as z from "zod";

/** Where two kinds cover the same logs, the earlier one counts. */
export const ACTION_KINDS = ["transaction", "user-operation", "safe-execution", "relayed"] as const;
export type ActionKind = (typeof ACTION_KINDS)[number];
export const actionKindSchema = z.enum(ACTION_KINDS);

/** `smart-account` is an ERC-4337 account, and `contract` any other that is not a Safe. */
export const ACCOUNT_TYPES = ["eoa", "delegated", "smart-account", "safe", "contract"] as const;
export type AccountType = (typeof ACCOUNT_TYPES)[number];
export const accountTypeSchema = z.enum(ACCOUNT_TYPES);

/** How much of a wallet's history was read. Narrowest first. */
export const SCOPES = ["sent", "logs", "all"] as const;
export type Scope = (typeof SCOPES)[number];
export const scopeSchema = z.enum(SCOPES).meta({
  description:
    "`sent`: sent transactions only. `logs`: every kind of action, found with eth_getLogs. `all`: every kind, found with a portal, which also lists sent transactions older than the newest 500",
});
