import type { App } from "../http/serve.ts";

export function serveArena(_app: App): void {}
