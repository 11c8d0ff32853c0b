// The real Worker, wrapped with controls for the demo and the tests. It is never deployed.
import { Hono } from "hono";
import { SeasonObject as RealSeasonObject } from "../../workers/arena/season-object.ts";
import { AttesterObject as RealAttesterObject } from "../../workers/attestation/attester-object.ts";
import { EndpointBudgetObject as RealBudgetObject } from "../../workers/chain/budget-object.ts";
import type { Env } from "../../workers/env.ts";
import { createWorker } from "../../workers/worker.ts";
import { readClock, setClock } from "./clock.ts";
import { devnetRuntime } from "./runtime.ts";

export class SeasonObject extends RealSeasonObject {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, devnetRuntime);
  }
}

export class AttesterObject extends RealAttesterObject {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, devnetRuntime);
  }
}

export class EndpointBudgetObject extends RealBudgetObject {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, devnetRuntime);
  }
}

const worker = createWorker(devnetRuntime);

const controls = new Hono<{ Bindings: Env }>()
  .basePath("/__devnet")
  .get("/clock", (context) => context.json({ nowMs: readClock() }))
  .post("/clock", async (context) => {
    setClock(await context.req.json());
    return context.json({ nowMs: readClock() });
  });

export default {
  ...worker,
  fetch(request: Request, env: Env) {
    const isControl = new URL(request.url).pathname.startsWith("/__devnet/");
    return isControl ? controls.fetch(request, env) : worker.fetch(request, env);
  },
};
