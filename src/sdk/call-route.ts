import type * as z from "zod";
import type { Route, RouteReply } from "../protocol/route.ts";
import { type Connection, type HttpRequest, send } from "./transport.ts";

type Given<Schema> = Schema extends z.ZodType ? z.input<Schema> : never;

export type QueryOf<R extends Route> = Given<R["query"]>;

/** A request as a caller writes it. */
export interface RouteRequest<R extends Route> {
  params?: Given<R["params"]>;
  query?: Given<R["query"]>;
  headers?: Given<R["headers"]>;
  body?: R["signedBody"] extends true ? Uint8Array : Given<R["body"]>;
}

/** Calls a JSON route. Throws `ApiError` for a refusal and `ConnectionError` for no answer. */
export function callRoute<R extends Route>(
  connection: Connection,
  route: R,
  request: RouteRequest<R> = {},
): Promise<RouteReply<R>> {
  return send(connection, toHttp(connection, route, request), async (response) => {
    const reply = { status: response.status, body: await response.json() };
    return reply as RouteReply<R>;
  });
}

/** The same, when only the body matters. */
export async function readRoute<R extends Route>(
  connection: Connection,
  route: R,
  request?: RouteRequest<R>,
): Promise<RouteReply<R>["body"]> {
  return (await callRoute(connection, route, request)).body;
}

/** Calls a route whose reply is a stream or an image. */
export function openRoute<R extends Route>(
  connection: Connection,
  route: R,
  request: RouteRequest<R> = {},
): Promise<Response> {
  return send(connection, toHttp(connection, route, request), async (response) => response);
}

function toHttp<R extends Route>(
  connection: Connection,
  route: R,
  request: RouteRequest<R>,
): HttpRequest {
  const params = asText(request.params);
  const path = route.path.replace(/\{(\w+)\}/g, (_, name) =>
    encodeURIComponent(params[name] ?? ""),
  );
  const query = new URLSearchParams(asText(request.query)).toString();

  const headers = asText(request.headers);
  if (request.body !== undefined) headers["content-type"] = "application/json";
  const token = route.tag === "Admin" ? connection.adminToken : connection.apiKey;
  if (token) headers.authorization = `Bearer ${token}`;
  const body: unknown = request.body;
  return {
    method: route.method.toUpperCase(),
    path: query ? `${path}?${query}` : path,
    headers,
    body: body instanceof Uint8Array ? body : JSON.stringify(body),
    accepted: Object.keys(route.replies).map(Number),
  };
}

function asText(fields: unknown): Record<string, string> {
  const given = Object.entries(fields ?? {}).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}
