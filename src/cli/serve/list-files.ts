import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { formatListSource, isUrl, type ListSource } from "../../backtest/lists/list-source.ts";
import { MAX_LIST_BYTES } from "../../backtest/lists/load-list.ts";
import { readUserFile } from "../read-user-file.ts";

/** ADDRESS_LISTS for these lists. The Worker has no disk, so files are handed to it on loopback. */
export async function addressListsSetting(lists: readonly ListSource[]): Promise<string> {
  const items = lists.map(async ({ location, ...list }) => {
    const url = isUrl(location) ? location : await shareFile(location);
    return formatListSource({ ...list, location: url });
  });
  return (await Promise.all(items)).join(",") || "none";
}

/** Read anew for each request, so that refreshing the lists takes up an edit. */
async function shareFile(path: string): Promise<string> {
  // The Worker refuses a list that is over the limit.
  const read = () => readUserFile(path, MAX_LIST_BYTES);
  await read();
  const route = `/${randomUUID()}`;
  const server = createServer(async ({ url }, response) => {
    const bytes = url === route ? await read().catch(() => undefined) : undefined;
    response.writeHead(bytes ? 200 : 404).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${route}`;
}
