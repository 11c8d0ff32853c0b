import type { SignedIntent } from "../arena/agent.ts";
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
} from "../protocol/arena/routes.ts";
import { openRoute, type QueryOf, readRoute } from "./call-route.ts";
import type { Connection } from "./transport.ts";

type IntentToSend = Pick<SignedIntent, "body" | "publicKey" | "signature">;

function signedRequest(id: string, { body, publicKey, signature }: IntentToSend) {
  return {
    params: { id },
    headers: { "x-agent-key": publicKey, "x-agent-signature": signature },
    body,
  };
}

export function createArenaClient(connection: Connection) {
  return {
    listSeasons: (query?: QueryOf<typeof listSeasonsRoute>) =>
      readRoute(connection, listSeasonsRoute, { query }),
    getSeason: (id: string) => readRoute(connection, getSeasonRoute, { params: { id } }),
    listCloses: (id: string, query?: QueryOf<typeof listClosesRoute>) =>
      readRoute(connection, listClosesRoute, { params: { id }, query }),
    getSeasonLeaderboard: (id: string, query?: QueryOf<typeof getLeaderboardRoute>) =>
      readRoute(connection, getLeaderboardRoute, { params: { id }, query }),
    listIntents: (id: string, query?: QueryOf<typeof listIntentsRoute>) =>
      readRoute(connection, listIntentsRoute, { params: { id }, query }),
    getSeasonLog: (id: string, query?: QueryOf<typeof getLogRoute>) =>
      readRoute(connection, getLogRoute, { params: { id }, query }),
    /** Its body is a stream, since a full season's bundle is large. */
    getSeasonBundle: (id: string) => openRoute(connection, getBundleRoute, { params: { id } }),
    getEntry: (id: string, publicKey: string) =>
      readRoute(connection, getEntryRoute, { params: { id, publicKey } }),
    getCareer: (publicKey: string) =>
      readRoute(connection, getCareerRoute, { params: { publicKey } }),
    checkIntent: (id: string, intent: IntentToSend) =>
      readRoute(connection, checkIntentRoute, signedRequest(id, intent)),
    submitIntent: (id: string, intent: IntentToSend) =>
      readRoute(connection, submitIntentRoute, signedRequest(id, intent)),
  };
}
