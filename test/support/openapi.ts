import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";

/** Each operation of a server's OpenAPI document, with its `path` and `method`. */
function operationsOf(document) {
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
}

/** A `fetch` that holds each reply against what the server's own OpenAPI document promises. */
export async function documentedFetch(url, clientAddress) {
  const document = await (await fetch(`${url}/openapi.json`)).json();
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true }));
  ajv.addSchema(closeObjects(document), "openapi");
  const operations = operationsOf(document);
  const seen = new Set();
  const faults = [];

  async function checkedFetch(target, init = {}) {
    const headers = { "cf-connecting-ip": clientAddress, ...init.headers };
    const reply = await fetch(target, { ...init, headers });
    const method = (init.method ?? "GET").toLowerCase();
    const operation = operations.find(
      (each) => each.method === method && patternOf(each.path).test(new URL(target).pathname),
    );
    const mediaType = reply.headers.get("content-type").split(";")[0];
    const label = `${operation?.operationId ?? target} ${reply.status}`;
    const schema = operation?.responses[reply.status]?.content[mediaType]?.schema;
    seen.add(label);
    if (!schema) faults.push(`${label} ${mediaType} is not documented`);
    else if (mediaType.endsWith("json")) {
      const steps = [operation.path, method, "responses", reply.status, "content", mediaType];
      const validate = ajv.getSchema(`openapi#/paths/${steps.map(pointerStep).join("/")}/schema`);
      if (!validate(await reply.clone().json())) {
        faults.push(`${label}: ${ajv.errorsText(validate.errors)}`);
      }
    }
    return reply;
  }

  // Faults are kept rather than thrown, since a client would take a throw for a lost connection.
  const expectNoFaults = () => expect(faults.splice(0)).toEqual([]);
  return { fetch: checkedFetch, document, operations, seen, expectNoFaults };
}

const patternOf = (path) => new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}$`);

const pointerStep = (step) => encodeURIComponent(String(step).replaceAll("/", "~1"));

/** The document leaves objects open for later fields. Closed, an undocumented field fails too. */
function closeObjects(document) {
  return JSON.parse(JSON.stringify(document), (key, value) => {
    const isOpen = value?.type === "object" && value.properties && key !== "properties";
    return isOpen ? { additionalProperties: false, ...value } : value;
  });
}
