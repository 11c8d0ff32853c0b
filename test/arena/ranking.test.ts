import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { careerFigure } from "../../src/arena/ranking/career.ts";
import { playRandomBooks } from "../../src/arena/ranking/random-books.ts";
import { rankSeason } from "../../src/arena/ranking/rank-season.ts";
import { anyFills, anyMarket, CAPITAL_CENTS, dayAt, play } from "./markets.ts";

const FLAT = { A: 100, B: 100, C: 100, D: 100, E: 100 };
const A_DOUBLES = [dayAt(FLAT), dayAt({ ...FLAT, A: 200 })];

function seasonOf(days, manifestHash = "0x01") {
  const terms = { capitalCents: CAPITAL_CENTS, positionCapBps: 3500, rankingVersion: "rk-1" };
  return { ...terms, manifestHash, days };
}

function contender(publicKey, activeCents, fallCents, hasAllocated = true) {
  return { publicKey, hasAllocated, record: { activeCents, fallCents, peakCents: 0 } };
}

test("the score is A less a fifth of its fall, and equal scores share a rank", () => {
  const { fieldSize, standings } = rankSeason(seasonOf([dayAt(FLAT)]), [
    contender("abstainer", 0, 0, false),
    contender("loser", -50_000, 50_000),
    contender("steady", 100_000, 0),
    contender("bumpy", 120_000, 100_000),
    contender("by a cent", 100_001, 4),
  ]);
  expect(fieldSize).toBe(4);
  expect(standings.map((it) => [it.publicKey, it.rank, it.points, it.scoreBps])).toEqual([
    ["by a cent", 1, 500_001, 100],
    ["bumpy", 2, 500_000, 100],
    ["steady", 2, 500_000, 100],
    ["loser", 4, -300_000, -60],
    ["abstainer", null, 0, 0],
  ]);
});

test("the order of entries changes nothing", async () => {
  const field = fc.array(anyFills, { minLength: 2, maxLength: 8 });
  const property = fc.property(anyMarket, field, (days, entries) => {
    const contenders = [...entries, entries[0]].map((fills, index) => ({
      publicKey: `key ${index}`,
      hasAllocated: true,
      record: play(days, fills).at(-1).account.record,
    }));
    const ranking = rankSeason(seasonOf(days), contenders);
    expect(rankSeason(seasonOf(days), contenders.toReversed())).toEqual(ranking);
    for (const { rank, points } of ranking.standings) {
      expect(rank).toBe(1 + ranking.standings.filter((other) => other.points > points).length);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 8 });
});

describe("the percentile among random books", () => {
  const percentilesOf = (days, activeCents) =>
    rankSeason(
      seasonOf(days),
      activeCents.map((cents) => contender(`key ${cents}`, cents, 0)),
    ).standings.map(({ percentile }) => percentile);

  test("counts a tie as half", () => {
    expect(percentilesOf([dayAt(FLAT), dayAt(FLAT)], [1, 0, -1])).toEqual([100, 50, 0]);
  });

  test("has 1,000 books that are fully invested and within the cap", () => {
    // The shadow holds 20% of A, so A's doubling earns a book its own weight on A, less that.
    const weightsBps = playRandomBooks(seasonOf(A_DOUBLES)).map(
      ({ activeCents }) => activeCents / 1000 + 2000,
    );
    expect(weightsBps).toHaveLength(1000);
    expect([Math.min(...weightsBps), Math.max(...weightsBps)]).toEqual([0, 3500]);
    const meanBps = weightsBps.reduce((left, right) => left + right) / 1000;
    expect(Math.abs(meanBps - 2000)).toBeLessThan(150);
  });

  test("draws them from the manifest's hash, and buys at the first close that can fill", () => {
    const books = playRandomBooks(seasonOf(A_DOUBLES));
    const carried = dayAt({ ...FLAT, A: [1, "carried"] });
    expect(playRandomBooks(seasonOf([carried, ...A_DOUBLES]))).toEqual(books);
    expect(playRandomBooks(seasonOf(A_DOUBLES, "0x02"))).not.toEqual(books);
  });
});

test("a career has a figure from its 32nd season, with Student's interval", () => {
  const scores = Array.from({ length: 32 }, (_, index) => (index % 2 === 0 ? 150 : -50));
  expect(careerFigure(scores.slice(1))).toBeNull();
  // The standard error is 100 / √31 = 17.96, and t is 2.04.
  expect(careerFigure(scores)).toEqual({
    seasons: 32,
    meanScoreBps: 50,
    lowScoreBps: 13,
    highScoreBps: 87,
  });
});
