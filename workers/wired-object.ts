import { DurableObject } from "cloudflare:workers";
import { type Runtime, systemRuntime } from "../src/core/runtime.ts";
import { type Context, createContext } from "./context.ts";
import type { Env } from "./env.ts";

/** The base of every Durable Object. The platform passes no runtime; a subclass may. */
export class WiredObject extends DurableObject<Env> {
  protected readonly context: Context;

  constructor(state: DurableObjectState, env: Env, runtime: Runtime = systemRuntime) {
    super(state, env);
    this.context = createContext(env, runtime);
  }

  /** Alarms run on the platform's clock, so a calendar time is passed on as a delay. */
  protected wakeAt(epochMs: number): Promise<void> {
    const { runtime } = this.context;
    return this.ctx.storage.setAlarm(runtime.pacingMs() + Math.max(0, epochMs - runtime.now()));
  }
}
