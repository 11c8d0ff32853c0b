import type { AskSeason, SeasonMethod } from "../../src/api/services.ts";
import { seasonExists } from "../../src/arena/directory.ts";
import type { NewSeason } from "../../src/arena/season/begin.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { type Problem, ProblemError, refuse } from "../../src/protocol/problem.ts";
import type { Context } from "../context.ts";
import type { Env } from "../env.ts";

/** A thrown error loses its class on the way out of a Durable Object, so a refusal is a value. */
export type SeasonReply = { value: unknown } | { problem: Problem };

/** Seasons are never deleted, so an id that was found once needs no second look in D1. */
const knownIds = new WeakMap<Env, Set<string>>();

export function seasonAsker(context: Context): AskSeason {
  const ask = async (id: string, method: SeasonMethod, ...args: unknown[]) => {
    // Naming an object is enough to create it, so strangers' ids stop here.
    if (!(await isSeason(context, id))) {
      refuse("not-found", "There is no such season. /v1/arena/seasons lists them.");
    }
    return callObject(context.env, id, method, args);
  };
  return ask as AskSeason;
}

export async function createSeasonObject({ env }: Context, season: NewSeason): Promise<void> {
  await callObject(env, season.manifest.id, "create", [season]);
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

async function callObject(env: Env, id: string, method: SeasonMethod, args: unknown[]) {
  const reply: SeasonReply = JSON.parse(
    await env.SEASON.getByName(id).ask(method, args).catch(explain),
  );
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
