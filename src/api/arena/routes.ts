import {
  barKeyRoute,
  checkSeasonRoute,
  createSeasonRoute,
  hideTextRoute,
  voidSeasonRoute,
} from "../../protocol/arena/admin-routes.ts";
import {
  checkIntentRoute,
  getBundleRoute,
  getCareerRoute,
  getEntryRoute,
  getLeaderboardRoute,
  getLogRoute,
  getSeasonRoute,
  listClosesRoute,
  listIntentsRoute,
  listSeasonsRoute,
  submitIntentRoute,
} from "../../protocol/arena/routes.ts";
import { type App, ok, serve } from "../http/serve.ts";
import { getCareer } from "./career.ts";
import { checkIntent, submitIntent } from "./intents.ts";
import {
  getEntry,
  getSeason,
  getSeasonBundle,
  getSeasonLeaderboard,
  getSeasonLog,
  listCloses,
  listIntents,
  listSeasons,
} from "./seasons.ts";

export function serveArena(app: App): void {
  serve(app, listSeasonsRoute, (services, input) => listSeasons(services, input).then(ok));
  serve(app, getSeasonRoute, (services, input) => getSeason(services, input).then(ok));
  serve(app, listClosesRoute, (services, input) => listCloses(services, input).then(ok));
  serve(app, getLeaderboardRoute, (services, input) =>
    getSeasonLeaderboard(services, input).then(ok),
  );
  serve(app, listIntentsRoute, (services, input) => listIntents(services, input).then(ok));
  serve(app, getLogRoute, (services, input) => getSeasonLog(services, input).then(ok));
  serve(app, getBundleRoute, getSeasonBundle);
  serve(app, getEntryRoute, (services, input) => getEntry(services, input).then(ok));
  serve(app, getCareerRoute, (services, input) => getCareer(services, input).then(ok));
  serve(app, submitIntentRoute, submitIntent);
  serve(app, checkIntentRoute, (services, input) => checkIntent(services, input).then(ok));

  serve(app, createSeasonRoute, async (services, { body }) => {
    await services.openSeason(await services.planSeason(body));
    return { status: 201 as const, body: await getSeason(services, { params: { id: body.id } }) };
  });
  serve(app, checkSeasonRoute, async (services, { body }) => {
    const { manifest, history } = await services.planSeason(body);
    return ok({ manifest, closes: history.slice(-manifest.universe.length) });
  });
  serve(app, voidSeasonRoute, async (services, { params, body }) => {
    await services.askSeason(params.id, (season) =>
      season.void(body.reason, { renew: body.renew }),
    );
    if (body.renew) await services.askSeason(params.id, (season) => season.advance());
    return ok(await getSeason(services, { params }));
  });
  serve(app, barKeyRoute, async (services, { params, body }) => {
    const seasonIds: string[] = [];
    for (let id: string | null = params.id; id !== null; ) {
      seasonIds.push(id);
      id = await services.askSeason(id, (season) => season.bar(body));
    }
    return ok({ seasonIds });
  });
  serve(app, hideTextRoute, async (services, { params, body }) =>
    ok({ hidden: await services.askSeason(params.id, (season) => season.hide(body)) }),
  );
}
