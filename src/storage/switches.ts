import { eq } from "drizzle-orm";
import type { Database } from "./database.ts";
import { switches } from "./schema/service.ts";

export type SwitchName = "grading-paused";

export async function isSwitchedOn(db: Database, name: SwitchName): Promise<boolean> {
  const row = await db.select().from(switches).where(eq(switches.name, name)).get();
  return row?.isOn ?? false;
}

export async function setSwitch(db: Database, name: SwitchName, isOn: boolean): Promise<void> {
  await db
    .insert(switches)
    .values({ name, isOn })
    .onConflictDoUpdate({ target: switches.name, set: { isOn } });
}
