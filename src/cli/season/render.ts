import { formatUnits } from "viem/utils";
import { counted } from "../../core/text.ts";
import type { SeasonPlan } from "../../protocol/arena/admin-routes.ts";
import { lastDay } from "../../protocol/arena/calendar.ts";
import type { Season, SeasonDetail } from "../../protocol/arena/season.ts";

const PRICE_DECIMALS = 18;

const usd = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 6,
});

export function renderPlan({ manifest, closes }: SeasonPlan): string[] {
  const rows = manifest.universe.map(({ instrumentId, thresholdBps }) => {
    const close = closes.find((each) => each.instrumentId === instrumentId);
    return [
      instrumentId,
      close ? usd.format(Number(formatUnits(BigInt(close.price), PRICE_DECIMALS))) : "",
      `${thresholdBps} bps`,
      ...(close?.quotes ?? []).map(({ protocol, depthUsd }) =>
        depthUsd === null ? `no answer on ${protocol}` : `${usd.format(depthUsd)} on ${protocol}`,
      ),
    ];
  });
  return [
    `${manifest.id} would run from ${manifest.firstDay} to ${lastDay(manifest)}.`,
    "",
    ...table([["Instrument", "Last close", "Threshold", "Depth to 2%"], ...rows]),
    "",
    "Every instrument is admitted. Nothing was stored.",
  ];
}

export function renderSeasonList(seasons: readonly Season[]): string[] {
  if (seasons.length === 0) return ["No seasons."];
  const rows = seasons.map((season) => [
    season.id,
    season.status,
    season.firstDay,
    season.lastDay,
    String(season.entryCount),
    season.nextSession?.deadline ?? "",
  ]);
  return table([
    ["Season", "Status", "First day", "Last day", "Entries", "Next deadline"],
    ...rows,
  ]);
}

export function renderSeason(season: SeasonDetail): string[] {
  const instruments = season.universe.map(({ instrumentId, thresholdBps, suspended }) => [
    instrumentId,
    `${thresholdBps} bps`,
    suspended ? "suspended" : "",
  ]);
  const leftOut = season.leftOut.map(({ instrumentId, detail }) => [
    instrumentId,
    "left out",
    detail,
  ]);
  const heads = season.heads.map(({ session, kind, position, attestation }) => [
    session,
    kind,
    String(position),
    attestation?.uid ?? "not attested",
  ]);
  return [
    `${season.id} is ${season.status}: ${season.firstDay} to ${season.lastDay}.`,
    "",
    ...table(factsOf(season)),
    "",
    ...table([["Instrument", "Threshold"], ...instruments, ...leftOut]),
    ...(heads.length > 0
      ? ["", ...table([["Head", "Kind", "Position", "Attestation"], ...heads])]
      : []),
  ];
}

function factsOf(season: SeasonDetail): string[][] {
  const { nextSession, result, voided } = season;
  const facts = {
    Manifest: season.manifestHash,
    Entries: `${season.entryCount}, with entry open until ${season.entryClosesAt}`,
    "Next deadline": nextSession && `${nextSession.deadline}, ${season.sealedCount} sealed`,
    "Last close": season.lastCloseDate,
    Ranked: result && `${counted(result.fieldSize, "entry", "entries")}, at ${result.frozenAt}`,
    Voided: voided && `${voided.at}: ${voided.reason}`,
    "Next season": season.nextSeasonId,
  };
  return Object.entries(facts).flatMap(([label, fact]) => (fact === null ? [] : [[label, fact]]));
}

function table(rows: readonly string[][]): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
}
