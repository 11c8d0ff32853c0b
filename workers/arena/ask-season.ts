import type { AskSeason, SeasonReply } from "../../src/api/services.ts";
import { seasonExists } from "../../src/arena/directory.ts";
import type { NewSeason } from "../../src/arena/season/begin.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { ProblemError, refuse } from "../../src/protocol/problem.ts";
import type { Context } from "../context.ts";
import type { Env } from "../env.ts";

/** Seasons are never deleted, so an id that was found once needs no second look in D1. */
const knownIds = new WeakMap<Env, Set<string>>();

export function seasonAsker(context: Context): AskSeason {
  return async (id, call) => {
    // Naming an object is enough to create it, so strangers' ids stop here.
    if (!(await isSeason(context, id))) {
      refuse("not-found", "There is no such season. /v1/arena/seasons lists them.");
    }
    return unwrap(call(context.env.SEASON.getByName(id)));
  };
}

export async function createSeasonObject({ env }: Context, season: NewSeason): Promise<void> {
  await unwrap(env.SEASON.getByName(season.manifest.id).create(season));
  idsKnownTo(env).add(season.manifest.id);
}

export async function isSeason({ env, db }: Context, id: string): Promise<boolean> {
  const known = idsKnownTo(env);
  if (!known.has(id) && (await seasonExists(db, id))) known.add(id);
  return known.has(id);
}

function idsKnownTo(env: Env): Set<string> {
  const known = knownIds.get(env) ?? new Set();
  knownIds.set(env, known);
  return known;
}

async function unwrap<T>(call: Promise<SeasonReply<T>>): Promise<T> {
  const reply = await call.catch(explain);
  if ("problem" in reply) throw new ProblemError(reply.problem);
  return reply.value;
}

/** The platform marks errors that are its own passing trouble, such as a restart on deploy. */
function explain(error: { retryable?: boolean; overloaded?: boolean }): never {
  if (!error.retryable && !error.overloaded) throw error;
  throw new UnavailableError(
    "season",
    "The season is busy or restarting. Send the same request again.",
  );
}
