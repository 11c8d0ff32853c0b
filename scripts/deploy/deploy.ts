import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkSettings } from "../../src/cli/settings/gather-settings.ts";
import {
  addSecrets,
  OWN_SECRETS,
  parseSettingsFile,
  readOptionalFile,
} from "../../src/cli/settings/settings-file.ts";
import { readSettings, settingsSchema } from "../../workers/settings.ts";
import { ensureDatabase, migrate, namesSchema } from "./database.ts";
import { type Wrangler, WranglerError } from "./wrangler.ts";

export interface Deployment {
  createdDatabase: boolean;
  migrations: string[];
  /** Made now, and saved in the settings file. */
  madeSecrets: string[];
  /** The deployed ARENA_KEY was left as it was. */
  keptArenaKey: boolean;
  /** Still in force, though the file does not name them. */
  settingsNotInFile: string[];
}

const SETTING_NAMES = Object.keys(settingsSchema.shape);

/** Safe to run again after a failure at any step. New code never meets an old schema. */
export async function deploy(wrangler: Wrangler, settingsPath: string): Promise<Deployment> {
  const given = parseSettingsFile(
    settingsPath,
    await readOptionalFile(settingsPath),
    SETTING_NAMES,
  );
  checkSettings({ settingsSchema, readSettings }, given);

  const deployed = await deployedSecrets(wrangler);
  const lacking = OWN_SECRETS.filter((name) => !(name in given || deployed.includes(name)));
  // Every setting goes as a secret, since URLs hold API keys.
  const secrets = { ...given, ...(await addSecrets(settingsPath, lacking)) };
  // Another key would orphan every receipt and running season, so not even the file may replace it.
  const keptArenaKey = deployed.includes("ARENA_KEY");
  if (keptArenaKey) delete secrets.ARENA_KEY;

  const scratchFolder = await mkdtemp(join(tmpdir(), "trackrecord-deploy-"));
  try {
    const createdDatabase = await ensureDatabase(wrangler);
    const migrations = await migrate(wrangler, scratchFolder);
    const secretsFile = join(scratchFolder, "secrets.json");
    await writeFile(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
    await wrangler.run("deploy", "--secrets-file", secretsFile);
    const settingsNotInFile = deployed.filter(
      (name) => SETTING_NAMES.includes(name) && !(name in given),
    );
    return { createdDatabase, migrations, madeSecrets: lacking, keptArenaKey, settingsNotInFile };
  } finally {
    await rm(scratchFolder, { recursive: true });
  }
}

/** Only a Worker that does not exist has none. Any other failure might hide a key. */
async function deployedSecrets(wrangler: Wrangler): Promise<string[]> {
  try {
    return namesSchema.parse(await wrangler.query("secret", "list", "--format", "json"));
  } catch (error) {
    if (error instanceof WranglerError && /Worker "[^"]+" not found/.test(error.message)) return [];
    throw error;
  }
}
