import { checkDiffRoute, getDiffRoute } from "../../protocol/diff.ts";
import { type App, serve } from "../http/serve.ts";
import { checkDiff, getDiff } from "./operations.ts";

export function serveDiff(app: App): void {
  serve(app, checkDiffRoute, (services, { params }) => checkDiff(services, params.address));
  serve(app, getDiffRoute, (services, { params }) => getDiff(services, params.address));
}
