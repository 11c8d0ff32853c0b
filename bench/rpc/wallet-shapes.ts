import { type Random, seededRandom } from "../../src/core/seeded-random.ts";
import { DAY_SECONDS } from "../../src/core/time.ts";

export const WINDOW_SECONDS = 90 * DAY_SECONDS;

/** When a wallet sends, in seconds from the start of the window. */
type Times = (random: Random) => number[];

export interface WalletShape {
  name: string;
  /** Whether the targets for scheduled bots apply. */
  isScheduled: boolean;
  times: Times;
}

const HOUR = 3600;
const repeat = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

const clock =
  (period: number, jitter: number, skipShare = 0): Times =>
  (random) =>
    repeat(WINDOW_SECONDS / period, (beat) => (beat + 0.5) * period + jitter * random()).filter(
      () => random() >= skipShare,
    );

const sleepLoop =
  (sleep: number, longestWork: number): Times =>
  (random) => {
    let time = 0;
    return repeat(WINDOW_SECONDS / sleep, () => (time += sleep + longestWork * random()));
  };

const scattered =
  (count: number): Times =>
  (random) =>
    repeat(count, () => random() * WINDOW_SECONDS);

const bursts =
  (count: number, size: number, meanGap: number): Times =>
  (random) =>
    scattered(count)(random).flatMap((start) => {
      let time = start;
      return repeat(size, () => (time -= meanGap * Math.log(1 - random())));
    });

/** Misleads prediction, whose first look is partly at the schedule. */
const lateSchedule: Times = (random) => {
  const startSeconds = 0.75 * WINDOW_SECONDS;
  const times = clock(5 * HOUR, 30)(random);
  return times.map((time) => (time < startSeconds ? startSeconds * random() : time));
};

const scheduled = (name: string, times: Times) => ({ name, isScheduled: true, times });
const other = (name: string, times: Times) => ({ name, isScheduled: false, times });

export const WALLET_SHAPES: readonly WalletShape[] = [
  scheduled("every 4 h, 30 s of jitter", clock(4 * HOUR, 30)),
  scheduled("the same, skipping 1 beat in 5", clock(4 * HOUR, 30, 0.2)),
  scheduled("sleeps 4 h, works up to 30 s", sleepLoop(4 * HOUR, 30)),
  scheduled("every hour, 10 s of jitter", clock(HOUR, 10)),
  scheduled("every day, 30 s of jitter", clock(24 * HOUR, 30)),
  scheduled("every 4 h, 10 min of jitter", clock(4 * HOUR, 600)),
  other("random", scattered(500)),
  other("random, then scheduled", lateSchedule),
  other("bursty", bursts(25, 20, 20)),
  other("very busy", scattered(200_000)),
  other("dense", bursts(1, 5000, 0.2)),
  other("occasional", scattered(60)),
  other("sparse", scattered(12)),
  other("idle", scattered(0)),
];

/** The ascending times of a shape's transactions. */
export function timesOf(shape: WalletShape, seed = 0): number[] {
  return shape
    .times(seededRandom(`${shape.name}:${seed}`))
    .filter((time) => time < WINDOW_SECONDS)
    .sort((a, b) => a - b);
}
