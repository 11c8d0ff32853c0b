import * as z from "zod";
import { parseAddress } from "../../src/protocol/address.ts";
import { parseAgentId } from "../../src/protocol/agent-id.ts";
import { integerSetting, listSetting, urlSetting } from "../setting-types.ts";

const watchedItem = z.string().transform((text, context) => {
  const parsed = /^(erc8004|acp):/i.test(text) ? parseAgentId(text) : parseAddress(text);
  if (!("error" in parsed)) return parsed;
  context.addIssue("must be an agent's id, or an address in lower case or with a right checksum");
  return z.NEVER;
});

export const censusSettings = {
  CENSUS_SCOPE: z.enum(["all", "watchlist", "off"], "must be all, watchlist or off").default("all"),
  CENSUS_WATCHLIST: listSetting(watchedItem, []),
  IPFS_GATEWAY: z
    .union([z.literal("none"), urlSetting], "must be an http or https URL, or none")
    .default("https://ipfs.io"),
  ACP_START_BLOCK: integerSetting(0),
};
