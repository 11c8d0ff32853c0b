import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../../src/protocol/address.ts";
import { pauseGradingRoute, refreshListsRoute } from "../../src/protocol/admin.ts";
import { callRoute } from "../../src/sdk/call-route.ts";
import { PATIENCE_MS, type Stage } from "./stage.ts";

const POLL_MS = 250;

export async function checkDiff(stage: Stage, wallet: Address): Promise<void> {
  await stage.client.diff(wallet, { maxWaitMs: PATIENCE_MS });
}

/** Grades one wallet on request, before cron has had a turn to load the lists. */
export async function gradeEarly(stage: Stage, wallet: Address): Promise<void> {
  await callRoute(stage.operator, refreshListsRoute);
  await stage.client.grade(wallet, { maxWaitMs: PATIENCE_MS });
}

/** Fires cron, which sends the due wallets to the queue, and waits until all have a report. */
export async function gradeDueWallets({ worker, client }: Stage): Promise<void> {
  await worker.cron();
  const deadlineMs = Date.now() + PATIENCE_MS;
  while ((await client.getHealth()).backlog.jobs > 0 && Date.now() < deadlineMs) {
    await sleep(POLL_MS);
  }
  const { pending, unreadable } = await client.getStats();
  if (pending + unreadable > 0) throw new Error(`${pending + unreadable} wallets were not graded.`);
}

/** Otherwise each day that is played would grade every wallet again, as its window slides. */
export async function withGradingPaused(stage: Stage, work: () => Promise<void>): Promise<void> {
  const setPaused = (paused: boolean) =>
    callRoute(stage.operator, pauseGradingRoute, { body: { paused } });
  const { backlog } = await stage.client.getHealth();
  await setPaused(true);
  try {
    await work();
  } finally {
    await setPaused(backlog.paused);
  }
}
