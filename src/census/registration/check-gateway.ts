import type { Runtime } from "../../core/runtime.ts";
import type { CheckedSource } from "../../jobs/source-checks.ts";
import type { Database } from "../../storage/database.ts";
import { retryIpfsFiles } from "../store/files.ts";
import { fetchFile } from "./fetch-file.ts";

/** The empty file. Its CID holds its content, so a gateway need not search for it. */
const EMPTY_FILE = "ipfs://bafkqaaa";

/** A gateway that says it lacks the file, or gives something that is no registration, has answered. */
const NO_ANSWER = /took too long|could not be reached|HTTP (401|403|429|5\d\d)/;

export function ipfsGatewaySource(db: Database, runtime: Runtime, url: string): CheckedSource {
  return {
    name: "ipfs",
    url,
    advice: "Agents whose file is on IPFS have no name. Set IPFS_GATEWAY to another, or to none.",
    async findFault() {
      const source = { fetch: runtime.fetch, ipfsGateway: url };
      const outcome = await runtime.withConnection(() => fetchFile(source, EMPTY_FILE));
      if (!("error" in outcome) || !NO_ANSWER.test(outcome.error)) return undefined;
      return outcome.error.replace("The host", "The IPFS gateway");
    },
    onFreshStart: () => retryIpfsFiles(db, runtime.now()),
  };
}
