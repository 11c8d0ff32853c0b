// The devnet's Worker, with a bare route to compare against and meters on D1 and the queues.
import { Hono } from "hono";
import worker from "../../devnet/worker/entry.ts";
import type { Env } from "../../workers/env.ts";
import { meterDatabase, meterQueue, noUsage, type Usage } from "./meter.ts";

export { AttesterObject, EndpointBudgetObject, SeasonObject } from "../../devnet/worker/entry.ts";

function metered(env: Env, usage: Usage): Env {
  const queues = { PEOPLE_QUEUE: meterQueue(usage), BACKLOG_QUEUE: meterQueue(usage) };
  return { ...env, ...queues, DB: meterDatabase(env.DB, usage) };
}

const bench = new Hono<{ Bindings: Env }>()
  .basePath("/__bench")
  .get("/bare", async ({ env, json }) =>
    json(await env.DB.prepare("select * from wallets where id = ?").bind(1).first()),
  )
  .get("/usage", async ({ req, env, json }) => {
    const usage = noUsage();
    const request = new Request(new URL(req.query("path") ?? "/", req.url));
    const reply = await worker.fetch(request, metered(env, usage));
    return json({ ...usage, status: reply.status, bytes: (await reply.arrayBuffer()).byteLength });
  })
  .post("/cron", async ({ env, json }) => {
    const usage = noUsage();
    await worker.scheduled(undefined, metered(env, usage));
    return json(usage);
  });

export default {
  ...worker,
  fetch(request: Request, env: Env) {
    return request.url.includes("/__bench/")
      ? bench.fetch(request, env)
      : worker.fetch(request, env);
  },
};
