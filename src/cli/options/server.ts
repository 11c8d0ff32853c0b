import { Option } from "commander";
import { parseUrl } from "./parsers.ts";

/** Where `npm start` and `trackrecord serve` listen. */
const LOCAL_SERVER = "http://127.0.0.1:8787";

export function serverOption(): Option {
  return new Option("--server <url>", "a Trackrecord server")
    .env("TRACKRECORD_SERVER")
    .argParser(parseUrl)
    .default(LOCAL_SERVER);
}
