// Writes the season that seated-season.test.ts opens: node test/stored/make-season-fixture.ts
// Once a release has stored seasons in this form, the file is never made again.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { testAgent } from "../support/intents.ts";
import { startSeason } from "../support/season.ts";

const season = await startSeason({ keysPerClient: 2, prices: { A: { 2: 110 } } });
const [linked, rude, barred] = ["linked", "rude", "spammer"].map(testAgent);
const link = { agentId: "erc8004:8453:1", wallet: `0x${"1".repeat(40)}`, grade: "A" };
season.outside.credentials.set(linked.publicKey, { isEstablished: true, link });
await season.send(linked, { A: 3000 }, {}, "192.0.2.1");
await season.send(rude, { B: 3000 }, {}, "192.0.2.1");
await season.send(barred, {}, {}, "192.0.2.1");
await season.engine.hide({ publicKey: rude.publicKey, reason: "Threats" });
season.engine.bar({ publicKey: barred.publicKey, reason: "Spam" });
await season.advanceTo(1, "20:30");
await season.advanceTo(2);

const schema = season.sql.query(
  "select type, name, sql from sqlite_master where name not like 'sqlite_%' order by rowid",
);
const tables = schema.filter(({ type }) => type === "table").map(({ name }) => name);
const fixture = {
  schema: schema.map(({ sql }) => sql),
  rows: Object.fromEntries(tables.map((name) => [name, season.sql.query(`select * from ${name}`)])),
  bundle: await season.bundle(),
};
writeFileSync(
  join(import.meta.dirname, "seated-season.json.gz"),
  gzipSync(JSON.stringify(fixture)),
);
