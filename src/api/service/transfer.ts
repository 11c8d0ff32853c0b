import {
  beginImportRoute,
  finishImportRoute,
  importRecordsRoute,
  planExportRoute,
  readExportRoute,
} from "../../protocol/transfer.ts";
import { type App, ok, serve } from "../http/serve.ts";

export function serveTransfer(app: App): void {
  serve(app, planExportRoute, async (services) => ok(await services.planExport()));
  serve(app, readExportRoute, async (services, { params, query: { cursor, ...cut } }) =>
    ok(await services.readExport(params.section, cut, cursor)),
  );
  serve(app, beginImportRoute, async (services, { body }) => ok(await services.beginImport(body)));
  serve(app, importRecordsRoute, async (services, { body }) =>
    ok(await services.importRecords(body)),
  );
  serve(app, finishImportRoute, async (services, { body }) =>
    ok(await services.finishImport(body)),
  );
}
