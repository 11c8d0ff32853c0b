import type {
  getEntryRoute,
  getLeaderboardRoute,
  getLogRoute,
  listClosesRoute,
  listIntentsRoute,
} from "../../protocol/arena/routes.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Route, RouteInput } from "../../protocol/route.ts";
import type { Services } from "../services.ts";

type ListInput<R extends Route> = Pick<RouteInput<R>, "params" | "query">;

export function listCloses(services: Services, input: ListInput<typeof listClosesRoute>) {
  return services.askSeason(input.params.id, "closes", input.query);
}

export function listIntents(services: Services, input: ListInput<typeof listIntentsRoute>) {
  return services.askSeason(input.params.id, "intents", input.query);
}

export function getSeasonLog(services: Services, input: ListInput<typeof getLogRoute>) {
  return services.askSeason(input.params.id, "log", input.query);
}

export function getSeasonLeaderboard(
  services: Services,
  input: ListInput<typeof getLeaderboardRoute>,
) {
  return services.askSeason(input.params.id, "leaderboard", input.query);
}

export async function getEntry(
  services: Services,
  { params }: Pick<RouteInput<typeof getEntryRoute>, "params">,
) {
  const entry = await services.askSeason(params.id, "entry", params.publicKey);
  return (
    entry ?? refuse("not-found", "This key has not entered the season. Its first sequence is 1.")
  );
}
