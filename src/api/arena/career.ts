import { type ResultRow, readLiveSeasons, readResults } from "../../arena/directory.ts";
import { CAREER_MIN_SEASONS, careerFigure } from "../../arena/ranking/career.ts";
import type { Hex } from "../../core/hash.ts";
import type { Career } from "../../protocol/arena/career.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Services } from "../services.ts";

export async function getCareer(
  services: Services,
  { params: { publicKey } }: { params: { publicKey: Hex } },
): Promise<Career> {
  const [results, entries] = await Promise.all([
    readResults(services.db, publicKey),
    readCurrentEntries(services, publicKey),
  ]);
  if (results.length === 0 && entries.length === 0) {
    refuse("not-found", "This key has no entry in a season that is under way or closed.");
  }
  const figure = careerFigure(results.map(({ scoreBps }) => scoreBps));
  const controlScores = results.flatMap(({ controlScoreBps }) => controlScoreBps ?? []);
  return {
    publicKey,
    name: [...entries, ...results].find(({ name }) => name !== null)?.name ?? null,
    house: entries.some(({ house }) => house) || results.some(({ isHouse }) => isHouse),
    closedSeasons: results.length,
    seasonsNeeded: CAREER_MIN_SEASONS,
    figure,
    controlFigure: careerFigure(controlScores),
    seasons: results.map(viewResult),
    currentSeasonIds: entries.map(({ seasonId }) => seasonId),
  };
}

async function readCurrentEntries(services: Services, publicKey: Hex) {
  const live = await readLiveSeasons(services.db);
  const underWay = live.filter(({ summary }) => !summary.result && !summary.voided);
  const entries = await Promise.all(
    underWay.map(({ id }) => services.askSeason(id, (season) => season.entry(publicKey))),
  );
  return entries.filter((entry) => entry !== null);
}

function viewResult(row: ResultRow): Career["seasons"][number] {
  const { seasonId, fromDate, toDate, fieldSize, rank, scoreBps, percentile, controlScoreBps } =
    row;
  return {
    seasonId,
    from: fromDate,
    to: toDate,
    fieldSize,
    rank,
    scoreBps,
    percentile,
    controlScoreBps,
  };
}
