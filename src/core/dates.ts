// Dates as people and spreadsheets write them. A spelling with two readings is never guessed.

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const MIDNIGHT = /[T ]0?0:00(?::00(?:\.0+)?)? ?(?:Z|UTC|\+00:?00)?$/i;

/** As YYYY-MM-DD, unless the spelling is no date or could be two. */
export function readDate(spelling: string): string | undefined {
  const readings = Object.values(readDates(spelling)).filter((reading) => reading !== null);
  return new Set(readings).size === 1 ? readings[0] : undefined;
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
