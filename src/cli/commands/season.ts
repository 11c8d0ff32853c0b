import { type Command, Option } from "commander";
import { counted, inertText } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import {
  barKeyRoute,
  checkSeasonRoute,
  createSeasonRoute,
  hideTextRoute,
  voidSeasonRoute,
} from "../../protocol/arena/admin-routes.ts";
import { getSeasonRoute, listSeasonsRoute } from "../../protocol/arena/routes.ts";
import { type Season, seasonSchema } from "../../protocol/arena/season.ts";
import { hexInput } from "../../protocol/scalars.ts";
import { readRoute } from "../../sdk/call-route.ts";
import { paginate } from "../../sdk/paging.ts";
import { asAnonymous, asOperator, explainRefusal, TOKEN_VARIABLE } from "../connect.ts";
import { type Io, print, printJson, UsageError, warn } from "../io.ts";
import { parsedBy, serverOption } from "../options/common.ts";
import { renderPlan, renderSeason, renderSeasonList } from "../render-season.ts";
import { readSeasonFile } from "../user-files.ts";

interface Options {
  server: string;
  json?: true;
}

/** The server gives admission ten minutes. */
const ADMISSION_WAIT_MS = 11 * MINUTE_MS;

const parseReason = parsedBy(voidSeasonRoute.body.shape.reason);

export function addSeasonCommand(program: Command, io: Io): void {
  const season = program
    .command("season")
    .description("create, inspect, void and moderate Arena seasons")
    .addHelpText(
      "after",
      `\ncreate, void, hide and bar need the server's token in ${TOKEN_VARIABLE}.`,
    )
    .addHelpText("after", examples(["create seasons/base.yaml --dry-run", "list", "show base-1"]));

  const add = (usage: string, description: string, ...shown: string[]) =>
    season
      .command(usage)
      .description(description)
      .addOption(serverOption())
      .option("--json", "print the result as JSON")
      .addHelpText("after", examples(shown));

  add("create <file>", "open a season from a YAML or JSON file", "create base.yaml --dry-run")
    .option("--dry-run", "measure its universe on the chain, and store nothing")
    .action((file, options) => create(io, file, options));

  add("list", "list seasons, newest first", "list", "list --status open --json")
    .addOption(
      new Option("--status <status>", "only these").choices(seasonSchema.shape.status.options),
    )
    .action((options) => list(io, options));

  add("show <id>", "show a season's state, universe and attested heads", "show base-1").action(
    (id, options) => show(io, id, options),
  );

  add("void <id>", "end a season unranked, for good", 'void base-1 --reason "A pool was wrong"')
    .requiredOption("--reason <text>", "shown to everyone", parseReason)
    .option("--renew", "announce the next season now; otherwise none follows")
    .action((id, options) => voidSeason(io, id, options));

  add("hide <id>", "hide an entry's text", 'hide base-1 --key 0x… --reason "Threats"')
    .requiredOption("--key <public key>", "the entry's public key", parsedBy(hexInput(32)))
    .option(
      "--intent <hash>",
      "one intent, rather than all that it has sent or sends",
      parsedBy(hexInput(32)),
    )
    .requiredOption("--reason <text>", "shown to everyone", parseReason)
    .action((id, options) => hide(io, id, options));

  add("bar <id>", "refuse a key's intents from now on", 'bar base-1 --key 0x… --reason "Threats"')
    .requiredOption(
      "--key <public key>",
      "the key, which need not have entered",
      parsedBy(hexInput(32)),
    )
    .option("--reason <text>", "shown to everyone", parseReason)
    .addOption(new Option("--lift", "take its intents again").conflicts("reason"))
    .action((id, options) => bar(io, id, options));
}

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  trackrecord season ${line}`).join("\n")}`;
}

function answer(io: Io, { json }: Options, value: unknown, lines: readonly string[]): void {
  if (json) printJson(io, value);
  else print(io, lines.map(inertText).join("\n"));
}

async function create(io: Io, file: string, options: Options & { dryRun?: true }): Promise<void> {
  const request = { body: await readSeasonFile(file) };
  // No retries: admission costs hundreds of calls, and a retry would conflict with the season just
  // created.
  const connection = { ...asOperator(io, options), timeoutMs: ADMISSION_WAIT_MS, retries: 0 };

  if (options.dryRun) {
    const plan = await readRoute(connection, checkSeasonRoute, request).catch(explainRefusal);
    return answer(io, options, plan, renderPlan(plan));
  }
  const season = await readRoute(connection, createSeasonRoute, request).catch(explainRefusal);
  answer(io, options, season, renderSeason(season));
}

async function list(io: Io, options: Options & { status?: Season["status"] }): Promise<void> {
  const readPage = (cursor?: string) =>
    readRoute(asAnonymous(io, options), listSeasonsRoute, {
      query: { status: options.status, cursor },
    });
  const items: Season[] = [];
  for await (const season of paginate(readPage)) items.push(season);
  answer(io, options, { items }, renderSeasonList(items));
}

async function show(io: Io, id: string, options: Options): Promise<void> {
  const season = await readRoute(asAnonymous(io, options), getSeasonRoute, { params: { id } });
  answer(io, options, season, renderSeason(season));
}

async function voidSeason(io: Io, id: string, options: Options & { reason: string; renew?: true }) {
  const { reason, renew } = options;
  const request = { params: { id }, body: { reason, renew } };
  const connection = { ...asOperator(io, options), timeoutMs: renew && ADMISSION_WAIT_MS };
  const season = await readRoute(connection, voidSeasonRoute, request).catch(explainRefusal);
  answer(io, options, season, renderSeason(season));
  if (season.nextSeasonId !== null || season.renewsAt !== undefined) return;
  if (renew) {
    throw new Error(
      "The season is void, but too few of its instruments passed admission for another to follow. `season create --dry-run` gives the causes.",
    );
  }
  if (season.autoRenew) {
    warn(
      io,
      "No season follows this one now. Run this again with --renew for one on the same terms, or use `season create`.",
    );
  }
}

async function hide(
  io: Io,
  id: string,
  options: Options & { key: string; intent?: string; reason: string },
): Promise<void> {
  const { key: publicKey, intent: intentHash, reason } = options;
  const request = { params: { id }, body: { publicKey, intentHash, reason } };
  const reply = await readRoute(asOperator(io, options), hideTextRoute, request).catch(
    explainRefusal,
  );
  const later = intentHash ? "" : ", and of any that it sends later";
  const line = `Hid the text of ${counted(reply.hidden, "intent")}${later}. Hashes, weights and rank stay.`;
  answer(io, options, reply, [line]);
}

async function bar(
  io: Io,
  id: string,
  options: Options & { key: string; reason?: string; lift?: true },
): Promise<void> {
  const { key: publicKey, reason = null, lift } = options;
  if (reason === null && !lift) throw new UsageError("Give --reason, or --lift to end a bar.");
  const request = { params: { id }, body: { publicKey, reason } };
  const reply = await readRoute(asOperator(io, options), barKeyRoute, request).catch(
    explainRefusal,
  );
  const seasons = `${reply.seasonIds.join(", ")} and the seasons that follow`;
  const line = lift
    ? `The key may send intents again in ${seasons}.`
    : `The key is barred from ${seasons}. Its book and text stay: \`season hide\` takes the text down.`;
  answer(io, options, reply, [line]);
}
