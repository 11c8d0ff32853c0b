export type { Agent, AgentSummary } from "../protocol/agents.ts";
export {
  type AgentInput,
  type ArenaAgent,
  composeIntent,
  type MarketData,
  type SignedIntent,
  signIntent,
} from "../protocol/arena/agent.ts";
export type { Signer } from "../protocol/arena/ed25519.ts";
export type { Entry } from "../protocol/arena/entry.ts";
export type { Allocation, Intent, Thesis } from "../protocol/arena/intent.ts";
export { type Receipt, verifyReceipt } from "../protocol/arena/receipt.ts";
export type { Season } from "../protocol/arena/season.ts";
export type { Close } from "../protocol/arena/universe.ts";
export type { RankedWallet, ReportSummary, Stats } from "../protocol/backtest.ts";
export type { Diff } from "../protocol/diff.ts";
export type { Health } from "../protocol/health.ts";
export type { Job, Progress } from "../protocol/jobs.ts";
export type { Page } from "../protocol/paging.ts";
export type { Problem, ProblemCode } from "../protocol/problem.ts";
export type { Envelope, Flag, Grade, Report } from "../protocol/report.ts";
export { type Client, createClient } from "./client.ts";
export { ApiError, ConnectionError, JobError } from "./errors.ts";
export { type GateDecision, type GateOptions, gate } from "./gate.ts";
export { type AgentKey, generateKey, importKey } from "./keys.ts";
export { paginate } from "./paging.ts";
export { defineAgent, type RunOptions, type RunResult, runAgent } from "./run-agent.ts";
export { type Submission, type SubmissionResult, submitThesis } from "./submit-thesis.ts";
export type { Connection } from "./transport.ts";
export type { WaitOptions } from "./wait-for-job.ts";
