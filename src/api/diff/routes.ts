import type { App } from "../http/serve.ts";

export function serveDiff(_app: App): void {}
