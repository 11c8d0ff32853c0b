import type { NewSeason } from "../../arena/season/begin.ts";
import type { SeasonEngine } from "../../arena/season/engine.ts";
import type { SeasonFile } from "../../protocol/arena/season-file.ts";

export type SeasonMethod = keyof SeasonEngine;

/** Calls a method of one season's engine, wherever it runs. Refuses an id that is no season's. */
export type AskSeason = <Method extends SeasonMethod>(
  id: string,
  method: Method,
  ...args: Parameters<SeasonEngine[Method]>
) => Promise<Awaited<ReturnType<SeasonEngine[Method]>>>;

export interface ArenaServices {
  askSeason: AskSeason;
  /** Runs admission, and stores nothing. */
  planSeason(file: SeasonFile): Promise<NewSeason>;
  openSeason(season: NewSeason): Promise<void>;
}
