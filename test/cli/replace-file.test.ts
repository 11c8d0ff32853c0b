import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceFile } from "../../src/cli/replace-file.ts";
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";

const MODULE = new URL("../../src/cli/replace-file.ts", import.meta.url);

test("a file is replaced whole, in a folder that is made for it, with the mode asked for", async () => {
  const path = join(newFolder(), "new", "secrets.env");
  await replaceFile(path, "a longer first text");
  await replaceFile(path, "second", { mode: 0o600 });
  expect(readFileSync(path, "utf8")).toBe("second");
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a write that runs out of room fails, and leaves only the old file", async () => {
  const folder = newFolder();
  const path = join(folder, "secrets.env");
  await replaceFile(path, "good");
  const script = `import { replaceFile } from "${MODULE}";
    await replaceFile(process.argv[1], "x".repeat(5000));`;
  const command = [process.execPath, "--input-type=module", "--eval", script, path];
  // A limit on file size cuts a write short, as a full disk does.
  const { stderr } = await run("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", ...command]);
  expect(stderr).toContain("EFBIG");
  expect(readFileSync(path, "utf8")).toBe("good");
  expect(readdirSync(folder)).toEqual(["secrets.env"]);
});
