import * as z from "zod";
import { parseAddress } from "../../src/protocol/address.ts";
import { parseAgentId } from "../../src/protocol/agent-id.ts";
import { integerSetting, listSetting, urlSetting } from "../setting-types.ts";

const watchedItem = z.string().transform((text, context) => {
  const parsed = /^(erc8004|acp):/i.test(text) ? parseAgentId(text) : parseAddress(text);
  if (!("error" in parsed)) return parsed;
  context.addIssue(`must be an address or an agent's id. ${parsed.error}`);
  return z.NEVER;
});

export const censusSettings = {
  CENSUS_SCOPE: z
    .enum(["all", "watchlist", "off"], "must be all, watchlist or off")
    .default("all")
    .meta({
      description:
        "Whose wallets are graded unasked: `all` agents', the `watchlist`, or nobody's. `off` also stops reading the registries",
    }),
  CENSUS_WATCHLIST: listSetting(watchedItem, []).meta({
    description: "The addresses and agent ids that the `watchlist` scope grades",
  }),
  IPFS_GATEWAY: z
    .union([z.literal("none"), urlSetting], "must be an http or https URL, or none")
    .default("https://ipfs.io")
    .meta({ description: "Where `ipfs://` registration files are fetched, or `none`" }),
  ACP_START_BLOCK: integerSetting(0).meta({
    description:
      "The Base block at which the search for ACP providers starts. At 0 it finds the block in which the first ACP contract was deployed",
  }),
};
