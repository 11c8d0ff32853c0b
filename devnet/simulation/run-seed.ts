import { randomUUID } from "node:crypto";
import { defined, describeError } from "../../src/core/errors.ts";
import { MINUTE_MS, SECOND_MS } from "../../src/core/time.ts";
import { ApiError } from "../../src/sdk/index.ts";
import { readMigrations } from "../worker/project-files.ts";
import { findAnchorFaults } from "./anchors.ts";
import { compareOutcomes } from "./compare.ts";
import type { Beginning, Conditions, Ending, TickOrder } from "./controls.ts";
import { addTallies } from "./fault-kinds.ts";
import { Follower } from "./follower.ts";
import { type Outcome, readOutcome } from "./outcome.ts";
import type { Rig } from "./rig.ts";
import { CALM_DAYS, FACTS_CHANGE_SECONDS, type Moment, STORY } from "./scenario/moments.ts";
import { People } from "./scenario/people.ts";
import { outsideFacts } from "./scenario/wallets.ts";
import { borrowSepolia } from "./sepolia.ts";
import { Weather } from "./weather.ts";

export interface SeedResult extends Ending {
  /** Empty when the run converged. */
  problems: string[];
  calmDays: number;
}

const TRIES_IN_STORM = 4;

/** Longer than an endpoint is shunned for, or trusted to be on its chain. */
const FORGETTING_MS = 11 * MINUTE_MS;

/** The story with no fault, which every seed must agree with. */
export async function runClean(rig: Rig): Promise<Outcome> {
  const run = await beginRun(rig, 0, false);
  await run.play([...STORY, ...defined(CALM_DAYS[0])]);
  const outcome = await run.readOutcome();
  await run.end();
  if (outcome.faults.length > 0) throw new Error(`The clean run: ${outcome.faults.join(" ")}`);
  return outcome;
}

export async function runSeed(rig: Rig, seed: number, clean: Outcome): Promise<SeedResult> {
  const run = await beginRun(rig, seed, true);
  let problems: string[] = [];
  let calmDays = 0;
  try {
    await run.play(STORY);
    for (const day of CALM_DAYS) {
      await run.play(day);
      calmDays += 1;
      problems = compareOutcomes(await run.readOutcome(), clean);
      if (problems.length === 0) break;
    }
  } catch (error) {
    problems = [`The story broke off: ${describeError(error)}`];
  }
  return { ...(await run.end()), problems, calmDays };
}

async function beginRun(rig: Rig, seed: number, hasFaults: boolean) {
  const { base, ethereum, orphans, indexed } = rig.chains;
  const runId = randomUUID();
  const beginning: Beginning = {
    seed,
    runId,
    migrations: readMigrations(),
    base,
    ethereum,
    indexed,
  };
  await rig.control("begin", beginning);
  const weather = new Weather(seed);
  const sepolia = await borrowSepolia(rig.chains.sepolia, weather);
  const isOutageTotal = weather.standing("outage") < 0.5;
  const people = new People(rig, insist);
  const follower = new Follower(rig);
  let conditions: Conditions;

  async function playMoment({ seconds, phase, event }: Moment): Promise<void> {
    const nowMs = seconds * SECOND_MS;
    const isStormy = hasFaults && (phase === "storm" || phase === "outage");
    const isOutage = hasFaults && phase === "outage";
    weather.moveTo(nowMs, isStormy);
    Object.assign(rig.facts, outsideFacts(seconds >= FACTS_CHANGE_SECONDS));
    conditions = {
      nowMs,
      isStormy,
      isCutOff: isOutage,
      sepolia: await sepolia.advanceTo(seconds),
      orphans: isStormy && event === "reorg" ? orphans : undefined,
    };
    await rig.control("conditions", conditions);
    if (isOutage && isOutageTotal) {
      weather.record("outage:everything", "nothing runs");
      return rig.control("restart");
    }
    await people.act(event);
    await rig.control("tick", { deliversMessages: phase !== "lull" } satisfies TickOrder);
    await follower.visit();
  }

  /** An intent must be in before its deadline to be compared, so the last try meets no fault. */
  async function insist<T>(request: () => Promise<T>): Promise<T> {
    if (!conditions.isStormy) return request();
    for (let tries = 0; tries < TRIES_IN_STORM; tries++) {
      try {
        return await request();
      } catch (error) {
        if (!isWorthRepeating(error)) throw error;
      }
    }
    await setStorm(false);
    return request().finally(() => setStorm(true));
  }

  async function setStorm(isStormy: boolean): Promise<void> {
    await rig.control("wait", FORGETTING_MS);
    await rig.control("conditions", { ...conditions, isStormy });
  }

  return {
    async play(moments: readonly Moment[]): Promise<void> {
      for (const moment of moments) await playMoment(moment);
    },
    async readOutcome(): Promise<Outcome> {
      const outcome = await readOutcome(rig, people.receipts);
      outcome.faults.push(...(await follower.findFaults()), ...(await findAnchorFaults(rig)));
      return outcome;
    },
    async end(): Promise<Ending> {
      await sepolia.giveBack();
      const { tally, trace } = await rig.control<Ending>("end");
      const timeOf = (line: string) => Date.parse(line.slice(0, line.indexOf(" ")));
      return {
        tally: addTallies(tally, weather.tally),
        trace: [...weather.trace, ...trace].sort((left, right) => timeOf(left) - timeOf(right)),
      };
    },
  };
}

function isWorthRepeating(error: unknown): boolean {
  return error instanceof ApiError && ["unavailable", "internal"].includes(error.code);
}
