import { DAY_SECONDS, SECOND_MS } from "../../src/core/time.ts";
import { type LocalWorker, startWorker } from "../worker/start-worker.ts";
import { CAST } from "../world/cast.ts";
import type { WorldDescription } from "../world/description.ts";
import { openWorld } from "../world/open-world.ts";
import { enterOpenSeason, FIRST_SEASON, playFirstSeason, playUntil } from "./seasons.ts";
import { Stage } from "./stage.ts";
import { checkDiff, gradeDueWallets, gradeEarly, withGradingPaused } from "./wallets.ts";

export interface DemoOptions {
  /** By default, a free one. */
  port?: number;
  /** By default, the time of day. */
  presentSeconds?: number;
  /** Hears what the demo is about to do. */
  onStep?(step: string): void;
  /** Hears each line that the Worker logs. */
  onLog?(line: string): void;
}

export interface DemoDescription extends WorldDescription {
  url: string;
  closedSeasonId: string;
  openSeasonId: string;
}

export interface Demo {
  description: DemoDescription;
  stage: Stage;
  stop(): Promise<void>;
}

/**
 * Replays the history with the real Worker running beside it, so that every grade, baseline,
 * close and rank comes out of the pipeline at its own time. It mines no more once it returns.
 */
export async function startDemo(options: DemoOptions = {}): Promise<Demo> {
  const { port, onStep = () => {}, onLog } = options;
  const startedAtMs = Date.now();

  onStep("Starting local Base, Ethereum and Sepolia chains, and deploying their contracts");
  const world = await openWorld(options.presentSeconds);
  const { settings, presentSeconds } = world.description;
  const secondsNow = () => presentSeconds + Math.ceil((Date.now() - startedAtMs) / SECOND_MS);

  onStep("Starting the Worker and migrating its database");
  let worker: LocalWorker | undefined;
  const stop = async () => {
    await worker?.stop();
    await world.stop();
  };

  try {
    worker = await startWorker({ settings, port, onLog });
    const stage = new Stage(world, worker);
    await replayHistory(stage, secondsNow, onStep);
    const seasons = { closedSeasonId: FIRST_SEASON.id, openSeasonId: await enterOpenSeason(stage) };
    return { description: { ...world.description, url: worker.url, ...seasons }, stage, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function replayHistory(
  stage: Stage,
  secondsNow: () => number,
  onStep: (step: string) => void,
) {
  const { baselineDaysAgo } = CAST.drifter.plan;
  onStep(`Mining the history up to ${baselineDaysAgo} days ago`);
  await stage.jumpTo(stage.world.description.presentSeconds - baselineDaysAgo * DAY_SECONDS);

  onStep("Taking a Diff baseline and one early grade");
  await checkDiff(stage, CAST.drifter.wallet);
  await gradeEarly(stage, CAST.changesHands.wallet);

  onStep(`Playing a ${FIRST_SEASON.days}-day Arena season`);
  await withGradingPaused(stage, async () => {
    await playFirstSeason(stage, (count) => {
      if (count % 10 === 0) onStep(`  day ${count} of ${FIRST_SEASON.days}`);
    });
    await playUntil(stage, secondsNow());
  });

  onStep("Grading every registered wallet, by cron and the queue");
  await gradeDueWallets(stage);
  await checkDiff(stage, CAST.drifter.wallet);

  onStep("Attesting the reports on EAS");
  await stage.worker.cron();
}
