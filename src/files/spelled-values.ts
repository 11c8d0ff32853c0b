// Numbers, dates and truth values as people type them. A spelling with two readings is refused.

export type Reading<T> = { value: T } | { error: string };

const GROUPED = /^[+-]?\d{1,3}(?:([,_'’\s])\d{3})(?:\1\d{3})*(?:\.\d+)?$/;
const GROUPED_BY_DOTS = /^[+-]?\d{1,3}(?:\.\d{3}){2,}$/;
const DOT_EITHER_WAY = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const DECIMAL = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

export function readNumber(spelling: string): Reading<number> {
  const text = spelling.normalize("NFKC").replace("−", "-");
  if (DOT_EITHER_WAY.test(text)) {
    const readings = `${Number(text)} or ${text.replace(".", "")}`;
    return { error: `could be ${readings}. Write it without separators.` };
  }
  if (GROUPED.test(text)) return { value: Number(text.replace(/[,_'’\s]/g, "")) };
  if (GROUPED_BY_DOTS.test(text)) return { value: Number(text.replaceAll(".", "")) };
  if (DECIMAL.test(text)) return { value: Number(text) };
  return { error: "is not a number. Write digits alone, without a unit." };
}

export function readBoolean(spelling: string): Reading<boolean> {
  if (/^(?:true|yes|on|1)$/i.test(spelling)) return { value: true };
  if (/^(?:false|no|off|0)$/i.test(spelling)) return { value: false };
  return { error: "is neither true nor false." };
}

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const MIDNIGHT = /[T ]0?0:00(?::00(?:\.0+)?)? ?(?:Z|UTC|\+00:?00)?$/i;
const NOT_A_DATE = { error: "is not a date. Write it as YYYY-MM-DD." };

/** Gives YYYY-MM-DD. */
export function readDate(spelling: string): Reading<string> {
  const { dayFirst, monthFirst } = readDates(spelling);
  const [date, other] = new Set([dayFirst, monthFirst].filter((reading) => reading !== null));
  if (date === undefined) return NOT_A_DATE;
  if (other === undefined) return { value: date };
  return { error: `could be ${date} or ${other}. Write it as YYYY-MM-DD.` };
}

/** The date under each order of day and month. They are the same where the year comes first. */
export function readDates(spelling: string): Record<"dayFirst" | "monthFirst", string | null> {
  const parts = spelling
    .normalize("NFKC")
    .replace(MIDNIGHT, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .replace(/(?<=\d)(?:st|nd|rd|th)\b/i, "")
    .split(/[-/., ]+/);
  if (parts.length !== 3) return { dayFirst: null, monthFirst: null };

  const [first = "", second = "", third = ""] = parts;
  if (/^\d{4}$/.test(first)) {
    const date = calendarDate(first, second, third);
    return { dayFirst: date, monthFirst: date };
  }
  return {
    dayFirst: calendarDate(third, second, first),
    monthFirst: calendarDate(third, first, second),
  };
}

function calendarDate(year: string, month: string, day: string): string | null {
  if (!/^\d{4}$/.test(year) || !/^\d\d?$/.test(day)) return null;
  const date = `${year}-${monthDigits(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
  const parsed = new Date(`${date}T00:00:00Z`);
  // `Date` rolls 30 February over into March.
  return parsed.getUTCDate() === Number(day) ? date : null;
}

function monthDigits(month: string): string {
  if (/^\d\d?$/.test(month)) return month;
  const isNamed = (name: string) => month.length >= 3 && name.startsWith(month.toLowerCase());
  return String(MONTHS.findIndex(isNamed) + 1);
}
