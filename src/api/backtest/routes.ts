import type { App } from "../http/serve.ts";

export function serveBacktest(_app: App): void {}
