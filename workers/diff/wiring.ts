import type { JobHandler } from "../../src/jobs/types.ts";
import type { Context } from "../context.ts";

export function diffJobHandler(_context: Context): JobHandler {
  throw new Error("No diff job is wired");
}
