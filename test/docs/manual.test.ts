import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PROBLEM_STATUS } from "../../src/protocol/problem.ts";
import { sharedDemo } from "../support/world.ts";

const PAGES = globSync("docs/*.md");
const read = (path) => readFileSync(path, "utf8");

function anchorsOf(path) {
  const headings = read(path).match(/^#+ .+/gm);
  return headings.map((line) =>
    line
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link and every path in the manual leads somewhere", () => {
  const broken = ["README.md", ...PAGES].flatMap((page) => {
    const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      },
    );
    const paths = [...read(page).matchAll(/`((?:src|workers|devnet|bench|test)\/[\w./-]*)`/g)];
    const missing = paths.filter(([, path]) => !existsSync(path));
    return [...links, ...missing].map(([text]) => `${page}: ${text}`);
  });
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  expect(PAGES.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("the API page has each error code under its status", () => {
  const rows = [...read("docs/api.md").matchAll(/^\| (\d{3}) +\|(.*)/gm)];
  const listed = rows.flatMap(([, status, cell]) =>
    [...cell.matchAll(/`([a-z-]+)`/g)].map(([, code]) => [code, Number(status)]),
  );
  expect(Object.fromEntries(listed)).toEqual(PROBLEM_STATUS);
});

test("the API page has just the public routes", async () => {
  const { paths } = await (await fetch(`${(await sharedDemo()).url}/openapi.json`)).json();
  const served = Object.entries(paths)
    .filter(([path]) => !path.startsWith("/v1/admin") && path !== "/metrics")
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((verb) => `${verb.toUpperCase()} ${path}`),
    );
  const listed = [...read("docs/api.md").matchAll(/^\| `((?:GET|POST) .+?)`/gm)];
  expect(listed.map(([, route]) => route).sort()).toEqual(served.sort());
});
