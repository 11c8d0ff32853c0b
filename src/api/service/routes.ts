import type { App } from "../http/serve.ts";

export function serveService(_app: App): void {}
