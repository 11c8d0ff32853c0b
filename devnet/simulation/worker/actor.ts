import type { Platform } from "./platform.ts";

/** An invocation of the Worker, or one life of a Durable Object. */
export interface Actor {
  platform: Platform;
  /** Part of the name of each request that it makes. */
  name: string;
  /** Called before anything leaves it and after anything returns. Throws if it dies there. */
  mayDie(request: string): void;
  /** As on Cloudflare, nothing leaves an object until what it has written is durable. */
  confirmWrites?(): Promise<void>;
}

/** Code cannot be stopped from outside, so a killed invocation runs on with no effect on anything. */
export function invocation(platform: Platform, name: string): Actor {
  let isDead = false;
  return {
    platform,
    name,
    mayDie(request) {
      isDead ||= platform.injector.injects("invocation:killed", `${name} ${request}`);
      if (isDead) throw new Error("The invocation was killed");
    },
  };
}

/** The runtime itself ends the object, with its memory, its callers and its unconfirmed writes. */
export function objectLife(platform: Platform, name: string, state: DurableObjectState): Actor {
  return {
    platform,
    name,
    confirmWrites: () => state.storage.sync(),
    mayDie(request) {
      if (platform.injector.injects("object:restart-at-work", `${name} ${request}`)) {
        state.abort("The object was restarted");
      }
    },
  };
}

/** Waits for something outside the actor, which may die on either side of it. */
export async function reachOut<T>(actor: Actor, request: string, work: () => Promise<T>) {
  const { timers, injector } = actor.platform;
  injector.noteRequest(timers.elapsedMs, `${actor.name} ${request}`);
  timers.stir();
  actor.mayDie(`before ${request}`);
  await actor.confirmWrites?.();
  timers.stir();
  const result = await work().finally(() => timers.stir());
  actor.mayDie(`after ${request}`);
  return result;
}
