import type { SeasonMethod } from "../../src/api/arena/services.ts";
import { toProblem } from "../../src/api/http/problem-response.ts";
import { directoryIn } from "../../src/arena/directory.ts";
import { createSeasonEngine } from "../../src/arena/season/engine.ts";
import type { Sql, SqlValue } from "../../src/arena/season/store/sql.ts";
import { nudgeAttester } from "../attestation/wiring.ts";
import { WiredObject } from "../wired-object.ts";
import { createSeasonObject, isSeason, type SeasonReply } from "./ask-season.ts";
import { readCredentials } from "./credentials.ts";
import { organiserOf } from "./organiser.ts";

/** One for each season. It gives the engine its storage and its alarm, and adds nothing. */
export class SeasonObject extends WiredObject {
  readonly #engine = createSeasonEngine(sqlOf(this.ctx.storage), {
    ...organiserOf(this.context),
    directory: directoryIn(this.context.db),
    wakeAt: (epochMs) => this.wakeAt(epochMs),
    onHeadsSaved: async () => nudgeAttester(this.context),
    readCredentials: (publicKey) => readCredentials(this.context.db, publicKey),
    seasonExists: (id) => isSeason(this.context, id),
    createSeason: (season) => createSeasonObject(this.context, season),
  });

  /** Answers with a `SeasonReply` as JSON, which crosses faster than the objects would. */
  async ask(method: SeasonMethod, args: unknown[]): Promise<string> {
    let reply: SeasonReply;
    try {
      reply = { value: await Reflect.apply(this.#engine[method], undefined, args) };
    } catch (error) {
      reply = { problem: toProblem(error, this.context.runtime) };
    }
    return JSON.stringify(reply);
  }

  override alarm(): Promise<void> {
    return this.#engine.advance();
  }
}

function sqlOf(storage: DurableObjectStorage): Sql {
  return {
    query: <Row>(statement: string, ...parameters: SqlValue[]) =>
      storage.sql.exec(statement, ...parameters).toArray() as Row[],
    transaction: (work) => storage.transactionSync(work),
  };
}
