import type { App } from "../http/serve.ts";

export function serveCensus(_app: App): void {}
