import type { SeasonMethod } from "../../src/api/arena/services.ts";
import { toProblem } from "../../src/api/http/problem-response.ts";
import { directoryIn } from "../../src/arena/directory.ts";
import { createSeasonEngine } from "../../src/arena/season/engine.ts";
import type { Sql, SqlValue } from "../../src/arena/season/store/sql.ts";
import * as transfer from "../../src/arena/season/store/transfer.ts";
import { nudgeAttester } from "../attestation/wiring.ts";
import { WiredObject } from "../wired-object.ts";
import { createSeasonObject, isSeason, type SeasonReply } from "./ask-season.ts";
import { readCredentials } from "./credentials.ts";
import { organiserOf } from "./organiser.ts";

/** One for each season. It gives the engine its storage and its alarm, and adds nothing. */
export class SeasonObject extends WiredObject {
  readonly #sql = sqlOf(this.ctx.storage);
  #engine = this.#openEngine();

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

  takeSnapshot(snapshotId: string) {
    return transfer.takeSnapshot(this.#sql, snapshotId);
  }

  readSnapshot(snapshotId: string, offset: number) {
    return transfer.readSnapshot(this.#sql, snapshotId, offset);
  }

  stageRows(rows: transfer.StagedRow[]): void {
    transfer.stageRows(this.#sql, rows);
  }

  installRows(): void {
    if (transfer.installRows(this.#sql)) this.#engine = this.#openEngine();
  }

  #openEngine() {
    return createSeasonEngine(this.#sql, {
      ...organiserOf(this.context),
      directory: directoryIn(this.context.db),
      wakeAt: (epochMs) => this.wakeAt(epochMs),
      onHeadsSaved: async () => nudgeAttester(this.context),
      readCredentials: (publicKey) => readCredentials(this.context.db, publicKey),
      seasonExists: (id) => isSeason(this.context, id),
      createSeason: (season) => createSeasonObject(this.context, season),
    });
  }
}

function sqlOf(storage: DurableObjectStorage): Sql {
  return {
    query: <Row>(statement: string, ...parameters: SqlValue[]) =>
      storage.sql.exec(statement, ...parameters).toArray() as Row[],
    transaction: (work) => storage.transactionSync(work),
  };
}
