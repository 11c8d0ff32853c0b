import type { Runtime } from "../core/runtime.ts";
import type { ReportAttestation } from "../protocol/report.ts";
import type { ChainReader } from "../rpc/reader.ts";
import type { StatementKind } from "./schemas.ts";
import type { Sender } from "./sender.ts";
import type { Signer } from "./signer.ts";
import type { AttesterState } from "./state.ts";
import type { Statement, Subject } from "./statements.ts";

/** Heads are bound by none of these. */
interface ReportLimits {
  /** For single reports only. Roots and revocations are few, and must not wait behind them. */
  dailyGas: bigint;
  /** The balance that is left for heads. */
  reserveWei: bigint;
  maxFeePerGas: bigint;
}

export interface OwedPage {
  /** Most urgent first. They stay owed until they are recorded. */
  statements: Statement[];
  /** Nothing at or below this id is owed. */
  cursor: number;
}

/** Everything that the attester works with. Only one run may use it at a time. */
export interface Attester {
  runtime: Runtime;
  signer: Signer;
  limits: ReportLimits;
  reader: ChainReader;
  connect(): Promise<Sender>;
  findOwed(kind: StatementKind, cursor: number, limit: number): Promise<OwedPage>;
  record(attested: readonly (Subject & ReportAttestation)[]): Promise<void>;
  load(): Promise<AttesterState>;
  /** Resolves once the state would survive a crash. */
  save(state: AttesterState): Promise<void>;
}
