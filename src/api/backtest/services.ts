import type { ListSource } from "../../backtest/lists/list-source.ts";

export interface BacktestServices {
  listSources: readonly ListSource[];
}
