import type { Candidate, PricePath } from "../../protocol/arena/universe.ts";
import { judgeCandidate, type Verdict } from "./judge-candidate.ts";
import { type PoolHours, quotePath } from "./quote.ts";
import { type PoolDay, quoteDays } from "./read-day.ts";

type Token = Omit<Candidate, "paths">;

/** Of each protocol. It bounds the pools whose history is read. */
const PATHS_MEASURED = 6;

/** The paths whose history is worth reading: each protocol's deepest over the last hour. */
export function shortlist(token: Token, paths: readonly PricePath[], now: PoolHours): PricePath[] {
  const deepest = deepestFirst(paths, (path) => depthOf(token, path, now));
  return [...Map.groupBy(deepest, ({ protocol }) => protocol).values()].flatMap((each) =>
    each.slice(0, PATHS_MEASURED),
  );
}

/**
 * Admits the token on the pair of paths, on two protocols, whose thinner one is deepest among the
 * pairs that pass. If none passes, the refusal is that of the deepest pair.
 */
export function choosePaths(
  token: Token,
  paths: readonly PricePath[],
  measured: { now: PoolHours; days: readonly PoolDay[] },
  minDepthUsd: number,
): { verdict: Verdict; paths: PricePath[] } {
  // The median excludes a pool that was filled just for admission. The last hour's depth excludes
  // one that has been drained.
  const lastingDepth = (path: PricePath) => {
    const depths = measured.days.map(({ hours }) => depthOf(token, path, hours));
    const median = depths.sort((left, right) => left - right)[Math.floor(depths.length / 2)];
    return Math.min(median ?? 0, depthOf(token, path, measured.now));
  };
  const ranked = deepestFirst(paths, lastingDepth);
  const pairs = ranked.flatMap((thinner, index) =>
    ranked
      .slice(0, index)
      .filter(({ protocol }) => protocol !== thinner.protocol)
      .map((deeper) => [deeper, thinner]),
  );

  let firstRefused: ReturnType<typeof choosePaths> | undefined;
  for (const pair of pairs) {
    const verdict = judgePaths({ ...token, paths: pair }, measured, minDepthUsd);
    if ("instrument" in verdict) return { verdict, paths: pair };
    firstRefused ??= { verdict, paths: pair };
  }
  const where = ranked[0] ? `only on ${ranked[0].protocol}` : "on no protocol";
  const detail = `The factories have a path from it to USDC ${where}, and it needs two.`;
  const refusal = { instrumentId: token.instrumentId, reason: "no-answer", detail } as const;
  return firstRefused ?? { verdict: { refusal }, paths: [] };
}

export function judgePaths(
  candidate: Candidate,
  { now, days }: { now: PoolHours; days: readonly PoolDay[] },
  minDepthUsd: number,
): Verdict {
  const current = candidate.paths.map((path) => quotePath(candidate, path, now));
  const readings = quoteDays([candidate], days);
  return judgeCandidate(candidate, { current, readings }, minDepthUsd);
}

/** A path that cannot answer comes after one that is empty. */
function depthOf(token: Token, path: PricePath, hours: PoolHours): number {
  return quotePath(token, path, hours).depthUsd ?? -1;
}

function deepestFirst(paths: readonly PricePath[], depth: (path: PricePath) => number) {
  return paths
    .map((path) => ({ path, depthUsd: depth(path) }))
    .sort((left, right) => right.depthUsd - left.depthUsd)
    .map(({ path }) => path);
}
