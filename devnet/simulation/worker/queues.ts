// Miniflare's queues deliver one batch at a time and on the real clock, so these stand in for them.
import { MINUTE_MS, SECOND_MS } from "../../../src/core/time.ts";
import type { Nudge } from "../../../src/jobs/types.ts";
import { type Actor, reachOut } from "./actor.ts";
import type { Platform } from "./platform.ts";

const LATE_BY_MS = 30 * MINUTE_MS;

/** A job may queue its own next turn. What is left after this many rounds waits for the next tick. */
const ROUNDS_PER_TICK = 5;

export function faultyQueue(actor: Actor): Queue<Nudge> {
  const { platform } = actor;
  const { weather } = platform;

  function accept({ body, delaySeconds = 0 }: MessageSendRequest<Nudge>): void {
    if (weather.strikes("queue:lost", body.jobId)) return;
    const copies = weather.strikes("queue:doubled", body.jobId) ? 2 : 1;
    for (let copy = 0; copy < copies; copy++) {
      const lateMs = weather.strikes("queue:late", body.jobId) ? LATE_BY_MS : 0;
      platform.messages.push({ body, dueAtMs: platform.nowMs + delaySeconds * SECOND_MS + lateMs });
    }
  }

  const queue = {
    sendBatch: (messages: MessageSendRequest<Nudge>[]) =>
      reachOut(actor, "send", async () => {
        if (weather.strikes("queue:send-fails", actor.name)) throw new Error("Queue send failed");
        messages.forEach(accept);
      }),
  };
  return queue as unknown as Queue<Nudge>;
}

export async function deliverMessages(platform: Platform, consume: (body: Nudge) => Promise<void>) {
  const { weather } = platform;
  for (let round = 0; round < ROUNDS_PER_TICK; round++) {
    const due = takeDue(platform);
    if (due.length > 1 && weather.strikes("queue:concurrent", `round ${round}`)) {
      await Promise.all(due.map(consume));
    } else {
      for (const body of due) await consume(body);
    }
  }
}

function takeDue(platform: Platform): Nudge[] {
  const { weather, messages, nowMs } = platform;
  const due = messages.filter(({ dueAtMs }) => dueAtMs <= nowMs).map(({ body }) => body);
  platform.messages = messages.filter(({ dueAtMs }) => dueAtMs > nowMs);
  if (due.length < 2 || !weather.strikes("queue:reordered", "messages")) return due;
  return due
    .map((body) => ({ body, place: weather.roll(`place of ${body.jobId}`) }))
    .sort((left, right) => left.place - right.place)
    .map(({ body }) => body);
}
