import { systemRuntime } from "../src/core/runtime.ts";
import { createWorker } from "./worker.ts";

export { SeasonObject } from "./arena/season-object.ts";
export { AttesterObject } from "./attestation/attester-object.ts";
export { EndpointBudgetObject } from "./chain/budget-object.ts";

export default createWorker(systemRuntime);
