import { expect, test } from "vitest";
import { closesFromCsv } from "../../../src/sdk/index.ts";
import { SAVED_FORMS } from "../../support/saved-forms.ts";

const WIDE = `date,WETH,cbBTC,AERO,BRETT
2027-01-12,3012.55,98000,1.234,0.0000412
2027-01-13,3100,97500.5,1.25,0.00004
`;

const PRICES = {
  "2027-01-12": { AERO: 1.234, BRETT: 0.0000412, WETH: 3012.55, cbBTC: 98000 },
  "2027-01-13": { AERO: 1.25, BRETT: 0.00004, WETH: 3100, cbBTC: 97500.5 },
};

const LONG = ["Price,Instrument ID,volume,Date"]
  .concat(
    Object.entries(PRICES).flatMap(([date, day]) =>
      Object.entries(day).map(([id, price]) => `${price},${id},7,${date}`),
    ),
  )
  .join("\n");

function pricesIn(saved) {
  const inUsd = ([id, [{ price }]]) => [id, price && Number(`${price}e-18`)];
  return Object.fromEntries(
    closesFromCsv(saved).readings.map(({ date, quotes }) => [
      date,
      Object.fromEntries([...quotes].map(inUsd)),
    ]),
  );
}

test.each(Object.entries(SAVED_FORMS))("%s changes nothing, in either layout", (_, save) => {
  expect([pricesIn(save(WIDE)), pricesIn(save(LONG))]).toEqual([PRICES, PRICES]);
});

test.each([
  ["semicolons and decimal commas", WIDE.replaceAll(",", ";").replaceAll(".", ",")],
  ["a title and empty rows", `Closes, in USD\n\n${WIDE},,,,\n\n`],
  ["thousands marks", WIDE.replace("3012.55", '"$3,012.55"').replace("98000", '"98,000"')],
  ["exponents", WIDE.replace("0.0000412", "4.12E-05")],
  ["days first", WIDE.replace(/2027-01-(\d\d)/g, "$1/01/2027")],
  ["months first, with times", WIDE.replace(/2027-01-(\d\d)/g, "1/$1/2027 10:00 PM")],
  ["a data frame's index", WIDE.replace(/^date/, ",date").replace(/^2027/gm, "0,2027")],
  ["a column of remarks", WIDE.replace("BRETT", "BRETT,remark").replace(/\d$/gm, "$&,checked")],
  ["two files joined", WIDE + WIDE],
])("%s are read", (_, text) => {
  expect(pricesIn(text)).toEqual(PRICES);
});

test("an empty cell is a refused close, and is noted", () => {
  const text = WIDE.replace("3100", "");
  expect(pricesIn(text)["2027-01-13"].WETH).toBeNull();
  expect(closesFromCsv(text).notes).toEqual([expect.stringMatching(/^WETH has no price on 1 day/)]);
});

test.each([
  [WIDE.replace("3012.55", "3,012.55"), "Line 2 has 6 cells, and the header names 5"],
  [WIDE.replace("1.25", '"1,25"'), 'Line 3: "1,25" has a decimal comma, and "3012.55" on line 2'],
  ["date;A;B;C;D\n2027-01-12;1.234;5;6;7", 'Line 2: "1.234" has a decimal mark or a thousands'],
  [WIDE.replace("2027-01-12", "01/02/2027"), "could be 2027-02-01 or 2027-01-02"],
  [WIDE.replace("2027-01-13", "Total"), 'Line 3: "Total" is not a date'],
  [WIDE.replace("2027-01-13", "2027-01-12"), "is a second price of WETH on 2027-01-12"],
  [WIDE.replace("2027-01-13", "2027-01-16"), "no closes between 2027-01-12 and 2027-01-16"],
  [WIDE.replace("3100", "-3100"), "is not a price"],
  [WIDE.replace("3100", "€3100"), "is not a price"],
  [WIDE.replace("3100", "0"), "Leave the cell empty"],
  [WIDE.replace("3100", `3100${"0".repeat(18)}`), "over a billion dollars"],
  [LONG.replace("WETH", "WETH."), 'is also written "WETH."'],
  [WIDE.replace("3100,", ""), "Line 3 has only 4 cells"],
  [WIDE.replace("cbBTC", ""), `"" cannot be an instrument's id`],
  [WIDE.replace("AERO", "weth"), 'is also written "WETH"'],
  [WIDE.replace("WETH,cbBTC,AERO,BRETT", "open,high,low,close"), '"open" is not an instrument'],
  ["date,instrumentId,price\n2027-01-12,WETH,3000", "these closes have 1: WETH"],
  ["", "No line names a date column"],
])("what has no one reading is refused with its cause (%#)", (text, cause) => {
  expect(() => closesFromCsv(text)).toThrow(cause);
});
