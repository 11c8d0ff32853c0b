import type { ListSource } from "../../backtest/lists/list-source.ts";
import type { BlobStore } from "../../storage/blob-store.ts";

export interface BacktestServices {
  /** The method that it grades with. */
  methodVersion: string;
  blobs: BlobStore;
  listSources: readonly ListSource[];
}
