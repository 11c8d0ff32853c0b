import type { App } from "../http/serve.ts";

export function serveDiscovery(_app: App): void {}
