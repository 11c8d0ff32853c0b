// Stored alarms ring as soon as the Worker starts, so its clock must be set before any request.
import { env } from "cloudflare:workers";
import { setClock } from "../../devnet/worker/clock.ts";

setClock({ nowMs: Number(env.STORED_AT_MS), frozen: true });

export * from "../../devnet/worker/entry.ts";
export { default } from "../../devnet/worker/entry.ts";
