import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { EXIT, UsageError } from "../../src/cli/io.ts";
import { PACKAGE_ROOT } from "../../src/cli/serve/built-worker.ts";
import { type Deployment, deploy } from "./deploy.ts";

const HELP = `
Sign in first with \`npm run wrangler -- login\`, or set CLOUDFLARE_API_TOKEN.

Examples:
  npm run deploy
  npm run -s deploy -- --settings ~/vault/trackrecord.env --json`;

const flags = new Command("npm run deploy --")
  .description("create what is lacking on Cloudflare, migrate the database, and deploy")
  .option("--settings <file>", "lines of NAME=value (default: production.env, made if absent)")
  .option("--json", "print what was done as JSON")
  .addHelpText("after", HELP)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage))
  .parse()
  .opts<{ settings?: string; json?: boolean }>();

function findSettingsFile(named: string | undefined): string {
  if (named === undefined) return join(PACKAGE_ROOT, "production.env");
  const path = resolve(process.env.INIT_CWD ?? ".", named);
  if (!existsSync(path)) throw new UsageError(`Cannot read ${path}: there is no such file.`);
  return path;
}

function describe(done: Deployment, path: string): string {
  const lines = [
    done.createdDatabase && "Created the database.",
    done.migrations.length > 0 && `Applied ${done.migrations.join(", ")}.`,
    done.madeSecrets.length > 0 &&
      `Made ${done.madeSecrets.join(" and ")}. Back up ${path}: Cloudflare never shows a secret.`,
    done.keptArenaKey && "Left the deployed ARENA_KEY as it is.",
    done.settingsNotInFile.length > 0 &&
      `Still in force, though not in ${path}: ${done.settingsNotInFile.join(", ")}. ` +
        "To remove one: npm run wrangler -- secret delete NAME",
    `Deployed: ${done.urls.join(", ")}`,
  ];
  return lines.filter(Boolean).join("\n");
}

try {
  const path = findSettingsFile(flags.settings);
  const done = await deploy(path);
  console.log(flags.json ? JSON.stringify(done, null, 2) : describe(done, path));
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
}
