import { Hono } from "hono";
import type { AppEnv } from "../api/http/serve.ts";

export function createExplorer(): Hono<AppEnv> {
  return new Hono<AppEnv>();
}
