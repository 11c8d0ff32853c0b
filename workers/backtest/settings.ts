import * as z from "zod";
import { parseListSource } from "../../src/backtest/lists/list-source.ts";
import { DEFAULT_METHOD, methodInput } from "../../src/backtest/methods/index.ts";
import {
  DEFAULT_EXPLORER_URLS,
  DEFAULT_LISTS,
  DEFAULT_SOURCIFY_URL,
} from "../../src/backtest/sources/defaults.ts";
import { CDP_SQL_URL } from "../../src/history/sources/cdp.ts";
import { ETHEREUM } from "../../src/protocol/chains.ts";
import { integerSetting, listSetting, urlSetting } from "../setting-types.ts";

const listSourceSetting = z.string().transform((text, context) => {
  const source = parseListSource(text);
  if ("location" in source && urlSetting.safeParse(source.location).success) return source;
  context.addIssue("must be an http or https URL, or name=URL");
  return z.NEVER;
});

const explorerSetting = (fallback = "none") =>
  z
    .union([z.literal("none"), urlSetting], { error: "must be an http or https URL, or none" })
    .default(fallback)
    .transform((url) => (url === "none" ? undefined : url));

export const backtestSettings = {
  METHOD_VERSION: methodInput.default(DEFAULT_METHOD),
  SOURCIFY_URL: urlSetting.default(DEFAULT_SOURCIFY_URL),
  ADDRESS_LISTS: listSetting(listSourceSetting, DEFAULT_LISTS).refine(
    (lists) => new Set(lists.map((list) => list.name)).size === lists.length,
    {
      error: "must give each list a name of its own, as name=URL",
    },
  ),
  BASE_EXPLORER_URL: explorerSetting(),
  ETHEREUM_EXPLORER_URL: explorerSetting(DEFAULT_EXPLORER_URLS[ETHEREUM]),
  CDP_API_KEY: z
    .string()
    .regex(/^[!-~]{16,}$/, "must be at least 16 ASCII characters, without spaces")
    .optional(),
  CDP_SQL_URL: urlSetting.default(CDP_SQL_URL),
  BACKTEST_MIRROR_URL: urlSetting.optional(),
  HISTORY_CACHE_BYTES: integerSetting(1_000_000_000),
};
