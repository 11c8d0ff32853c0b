import { type Command, Option } from "commander";
import * as z from "zod";
import type { Io } from "../io.ts";
import { parsedBy } from "../options/common.ts";
import { addFactFlags } from "../options/sources.ts";
import type { ServeFlags } from "../serve/run-server.ts";
import { addSettingFlags, SETTINGS_HELP } from "../settings/gather-settings.ts";

const PORT_ADVICE = "Give a port from 1 to 65535, or 0 for any free one.";
const parsePort = parsedBy(
  z
    .string()
    .trim()
    .regex(/^\d+$/, PORT_ADVICE)
    .transform(Number)
    .pipe(z.number().max(65_535, PORT_ADVICE)),
);

const HELP = `${SETTINGS_HELP}

Examples:
  trackrecord serve --rpc $BASE_ARCHIVE_URL --census off
  trackrecord serve --settings my.env --data /var/lib/trackrecord --port 8080`;

export function addServeCommand(program: Command, io: Io): void {
  const command = program
    .command("serve")
    .description("run the API, the pages and the Arena on this machine");
  addFactFlags(addSettingFlags(command))
    .addOption(
      new Option("--census <scope>", "whose wallets are graded unasked (default: all)").choices([
        "all",
        "watchlist",
        "off",
      ]),
    )
    .option("--data <dir>", "where to keep the database, the seasons and the keys", ".trackrecord")
    .addOption(
      new Option("--port <port>", "the port to listen on")
        .env("PORT")
        .argParser(parsePort)
        .default(8787),
    )
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--json", "print one line of JSON when it is ready")
    .addHelpText("after", HELP)
    .action(async (flags: ServeFlags) => {
      // Loaded late, since no other command needs Miniflare or its newer Node.
      const { runServer } = await import("../serve/run-server.ts");
      await runServer(io, flags);
    });
}
