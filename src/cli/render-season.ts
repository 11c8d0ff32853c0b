import { formatUnits } from "viem/utils";
import { RING_REMEDY } from "../arena/oracle/rings.ts";
import { lastDay } from "../arena/rules/calendar.ts";
import { counted } from "../core/text.ts";
import type { SeasonPlan } from "../protocol/arena/admin-routes.ts";
import type { Manifest } from "../protocol/arena/manifest.ts";
import type { Season, SeasonDetail } from "../protocol/arena/season.ts";
import { RING_SLOTS_NEEDED } from "../protocol/arena/universe.ts";
import { wrap } from "./terminal.ts";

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
    ...renderPools(manifest),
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
    ...(season.result || season.voided ? [] : renderPools(season)),
    ...(heads.length > 0
      ? ["", ...table([["Head", "Kind", "Position", "Attestation"], ...heads])]
      : []),
  ];
}

/** The pools that admission chose, and those whose observation rings are short. */
function renderPools(season: Pick<Manifest, "universe" | "discovered" | "shortRings">): string[] {
  const { universe, discovered = [], shortRings = [] } = season;
  const chosen = universe
    .filter(({ instrumentId }) => discovered.includes(instrumentId))
    .flatMap(({ instrumentId, paths }) =>
      paths.map(({ protocol, pools }) => [instrumentId, protocol, pools.join(" then ")]),
    );
  const rings = shortRings.map(({ protocol, pool, slots }) => [protocol, pool, String(slots)]);
  const risk = `Warning: an hour of 200 ms blocks can take ${RING_SLOTS_NEEDED} observations, and these pools keep fewer. A close after a busy hour in one of them would be refused.`;
  return [
    ...(chosen.length > 0
      ? ["", ...table([["Instrument", "Protocol", "Pools found"], ...chosen])]
      : []),
    ...(rings.length > 0
      ? [
          "",
          ...wrap(risk, 0).split("\n"),
          ...table([["Protocol", "Pool", "Slots"], ...rings]),
          ...wrap(RING_REMEDY, 0).split("\n"),
        ]
      : []),
  ];
}

function factsOf(season: SeasonDetail): string[][] {
  const { nextSession, result, voided } = season;
  const facts = {
    Manifest: season.manifestHash,
    Entries:
      season.status === "open"
        ? `${season.entryCount}, with entry open until ${season.entryClosesAt}`
        : String(season.entryCount),
    "Next deadline": nextSession && `${nextSession.deadline}, ${season.sealedCount} sealed`,
    "Last close": season.lastCloseDate,
    Ranked: result && `${counted(result.fieldSize, "entry", "entries")}, at ${result.frozenAt}`,
    Voided: voided && `${voided.at}: ${voided.reason}`,
    "Next season":
      season.nextSeasonId ??
      (season.renewsAt ? `to be announced at ${season.renewsAt}` : voided && "none follows"),
  };
  return Object.entries(facts).flatMap(([label, fact]) => (fact === null ? [] : [[label, fact]]));
}

export function table(rows: readonly string[][]): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
}
