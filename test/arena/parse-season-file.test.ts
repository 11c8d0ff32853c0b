import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseSeasonFile } from "../../src/arena/season-file.ts";
import { SAVED_FORMS } from "../support/saved-forms.ts";

const YAML = `# Saison d'été\nfirstDay: 2027-01-14\n${readFileSync("seasons/base.yaml", "utf8")}`;
const JSON_TEXT = JSON.stringify(parse(YAML), null, 2);

/** By a plain YAML parser, with addresses in lower case. */
const CLEAN = JSON.parse(JSON_TEXT.replace(/0x\w+/g, (address) => address.toLowerCase()));

function readEdited(text, replacement) {
  expect(YAML).toMatch(text);
  return parseSeasonFile(Buffer.from(YAML.replace(text, replacement)));
}

test.each(Object.entries(SAVED_FORMS))("%s changes nothing, in YAML or JSON", (_, save) => {
  expect(parseSeasonFile(save(YAML))).toEqual({ value: CLEAN });
  expect(parseSeasonFile(save(JSON_TEXT))).toEqual({ value: CLEAN });
});

test("nor do accents in Windows-1252", () => {
  expect(parseSeasonFile(Buffer.from(YAML, "latin1"))).toEqual({ value: CLEAN });
});

test.each([
  ["days: 30", 'days: "30"'],
  ["days: 30", "days:\u00a030"],
  ["10000000", "10,000,000"],
  ["10000000", "10.000.000"],
  ["10000000", "10,000,000.00"],
  ["10000000", "1.0E+7"],
  ["2027-01-14", "14/01/2027"],
  ["2027-01-14", "1/14/2027"],
  ["2027-01-14", "January 14th, 2027"],
  ["2027-01-14", "2027-01-14T00:00:00Z"],
  ["admission: open", "admission: Open"],
  ["autoRenew: true", "auto_renew: Yes"],
  [/"(0x\w+)"/g, "$1"],
])("%s may be written as %j", (text, replacement) => {
  expect(readEdited(text, replacement)).toEqual({ value: CLEAN });
});

test.each([
  ["2027-01-14", "01/02/2027", /^Line 2, firstDay: .* is not one clear date/],
  ["2027-01-14", "2027-01-14T23:00:00-05:00", /^Line 2, firstDay: .* YYYY-MM-DD/],
  ["10000000", "10,000.000", /capitalCents: .* Write digits alone/],
  ["2027-01-14", "2027-02-30", /^Line 2, firstDay: .* is not one clear date/],
  ["minDepthUsd: 10000", "minDepthUsd: 10.000", /minDepthUsd: .* Write digits alone/],
  ["3500", "35%", /positionCapBps: "35%" is not a plain number/],
  ["days: 30", "dayz: 30", /Unrecognized key: "dayz"/],
  ["days: 30", "days: 30\nDays: 7", /"days" is given twice/],
  ["0xcbB7C0", "0xcbb7C0", /universe\[1\]\.token: .*checksum/],
  ["    token", "\ttoken", /Tabs are not allowed/],
])("%s written as %j is refused with its cause", (text, replacement, cause) => {
  expect(readEdited(text, replacement)).toEqual({ error: expect.stringMatching(cause) });
});
