import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";

/** Each step of an import commits with its row, so a step that is sent twice collides on the key. */
export const importSteps = sqliteTable("import_steps", {
  step: integer("step").primaryKey(),
  exportId: text("export_id").$type<Hex>().notNull(),
  /** How many records have been loaded after it. */
  position: integer("position").notNull(),
  isFinished: integer("is_finished", { mode: "boolean" }).notNull(),
});
