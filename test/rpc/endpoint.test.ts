import * as fc from "fast-check";
import { expect, test } from "vitest";
import { endpointSchema } from "../../src/rpc/endpoint.ts";

test("limits and credentials are taken out of the URL", () => {
  const endpoint = endpointSchema.parse(
    "https://me:p%40ss%@rpc.example/v2/k?x=1#rate=0.5&batch=10",
  );
  expect(endpoint).toMatchObject({
    url: "https://rpc.example/v2/k?x=1",
    headers: { authorization: `Basic ${btoa("me:p@ss%")}` },
    limits: { rate: 0.5, batch: 10 },
  });
});

test.each([
  "rpc.example/SECRET",
  "wss://rpc.example/SECRET",
  "https://rpc.example/SECRET#rate=0",
  "https://rpc.example/SECRET#batch=1.5",
  "https://rpc.example/#SECRET=5",
])("%s is refused without being repeated", (text) => {
  const { error } = endpointSchema.safeParse(text);
  expect(error.message).toMatch(/must be an http|may state only/);
  expect(error.message).not.toContain("SECRET");
});

test("any user and password arrive as typed", async () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  const property = fc.property(text, text, (user, password) => {
    const url = `https://${encodeURIComponent(user)}:${encodeURIComponent(password)}@rpc.example`;
    const expected = Buffer.from(`${user}:${password}`).toString("base64");
    expect(endpointSchema.parse(url).headers.authorization).toBe(`Basic ${expected}`);
  });
  await fc.assert(property, { seed: 1 });
});
