import type { RouteInput, RouteReply } from "../../protocol/route.ts";
import {
  beginImportRoute,
  type Cut,
  type ExportPage,
  finishImportRoute,
  type ImportState,
  importRecordsRoute,
  planExportRoute,
  readExportRoute,
} from "../../protocol/transfer.ts";
import { type App, ok, serve } from "../http/serve.ts";

export interface TransferServices {
  planExport(): Promise<RouteReply<typeof planExportRoute>["body"]>;
  readExport(section: string, cut: Cut, cursor: string | undefined): Promise<ExportPage>;
  beginImport(body: RouteInput<typeof beginImportRoute>["body"]): Promise<ImportState>;
  importRecords(body: RouteInput<typeof importRecordsRoute>["body"]): Promise<ImportState>;
  finishImport(body: RouteInput<typeof finishImportRoute>["body"]): Promise<ImportState>;
}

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
