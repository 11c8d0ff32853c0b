import { defined } from "../../../src/core/errors.ts";
import type { Env } from "../../../workers/env.ts";
import { type Actor, objectLife, reachOut } from "./actor.ts";
import { currentPlatform, type ObjectAddress, type Platform } from "./platform.ts";

type Stub = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** Each run has objects of its own. */
function idOf(env: Env, platform: Platform, { binding, name }: ObjectAddress): DurableObjectId {
  const id = env[binding].idFromName(`${platform.beginning.runId} ${name}`);
  if (!platform.objects.has(String(id))) platform.objects.set(String(id), { binding, name });
  return id;
}

/** A new stub each time, since one that has thrown stays broken. */
function callObject(
  env: Env,
  platform: Platform,
  address: ObjectAddress,
  method: string,
  ...args: unknown[]
) {
  const stub = env[address.binding].get(idOf(env, platform, address)) as unknown as Stub;
  return defined(stub[method])(...args);
}

function restartObject(env: Env, platform: Platform, address: ObjectAddress) {
  return callObject(env, platform, address, "restart").catch(() => {});
}

export async function restartObjects(env: Env, platform: Platform): Promise<void> {
  for (const address of platform.objects.values()) await restartObject(env, platform, address);
}

/** On Cloudflare, an object may well be evicted in the minutes between two moments. */
export async function evictObjects(env: Env, platform: Platform): Promise<void> {
  for (const address of platform.objects.values()) {
    if (!platform.injector.injects("object:evicted", address.name)) continue;
    await restartObject(env, platform, address);
  }
}

/** The real objects, which may restart just before a call or just before its reply. */
export function faultyNamespace(env: Env, binding: ObjectAddress["binding"], actor: Actor) {
  const { platform } = actor;

  function call(address: ObjectAddress, method: string, args: unknown[]) {
    const request = `${binding}.${method}`;
    const restartIf = async (
      kind: "object:restart-before-call" | "object:restart-before-reply",
    ) => {
      if (!platform.injector.injects(kind, `${actor.name} ${request}`)) return;
      await restartObject(env, platform, address);
      throw Object.assign(new Error("Durable Object reset"), { retryable: true });
    };
    return reachOut(actor, request, async () => {
      await restartIf("object:restart-before-call");
      const reply = await callObject(env, platform, address, method, ...args);
      await restartIf("object:restart-before-reply");
      return reply;
    });
  }

  return {
    idFromName: (name: string) => idOf(env, platform, { binding, name }),
    getByName: (name: string) =>
      new Proxy(
        {},
        {
          get:
            (_, method: string) =>
            (...args: unknown[]) =>
              call({ binding, name }, method, args),
        },
      ),
  };
}

/** Moves a new object's alarm onto the simulated clock, and gives the actor that it is. */
export function adoptObject(state: DurableObjectState): Actor {
  const platform = currentPlatform();
  const address = defined(platform.objects.get(String(state.id)), "an object of this run");
  const pacingAheadMs = () => platform.pacingMs - platform.nowMs;
  Object.assign(state.storage, {
    async setAlarm(pacingMs: number) {
      platform.alarmsMs.set(address, pacingMs - pacingAheadMs());
    },
    async getAlarm() {
      const atMs = platform.alarmsMs.get(address);
      return atMs === undefined ? null : atMs + pacingAheadMs();
    },
  });
  return objectLife(platform, `${address.binding} ${address.name}`, state);
}

/** An alarm that fails is not tried again, as if the platform had used up its six retries. */
export async function ringDueAlarms(env: Env, platform: Platform): Promise<void> {
  const { injector, alarmsMs } = platform;
  const due = [...alarmsMs].filter(([, atMs]) => atMs <= platform.nowMs);
  for (const [address] of due) {
    alarmsMs.delete(address);
    if (injector.injects("alarm:missed", address.name)) continue;
    const ring = () => callObject(env, platform, address, "ring");
    const isDoubled = injector.injects("alarm:doubled", address.name);
    await Promise.allSettled(isDoubled ? [ring(), ring()] : [ring()]);
  }
}
