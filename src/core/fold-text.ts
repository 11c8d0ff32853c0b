/** Cyrillic, Greek and other letters that look like a Latin one. Part of wording version wd-1. */
const LOOKALIKES: Record<string, string> = {
  a: "аАαΑɑᴀ",
  b: "вВΒʙ",
  c: "сСϲᴄ",
  d: "ԁᴅ",
  e: "еЕεΕᴇ",
  f: "ꜰ",
  g: "ɡɢ",
  h: "һНΗʜ",
  i: "іІιΙıɪ",
  j: "јЈ",
  k: "кКκΚᴋ",
  l: "ӏʟ",
  m: "мМΜᴍ",
  n: "Νɴ",
  o: "оОοΟᴏ",
  p: "рРρΡᴘ",
  r: "ʀ",
  s: "ѕЅꜱ",
  t: "тТτΤᴛ",
  u: "υᴜ",
  v: "ν",
  x: "хХχΧ",
  y: "уУΥʏ",
  z: "Ζ",
  "'": "‘’‛ʼ′`",
  "-": "‐‑‒−",
};

const PLAIN_FORMS = new Map(
  Object.entries(LOOKALIKES).flatMap(([plain, lookalikes]) =>
    [...lookalikes].map((lookalike) => [lookalike, plain] as const),
  ),
);

/** Without characters that draw nothing, and with each run of white space as one space. */
export function visibleText(text: string): string {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}|[^\P{Cc}\s]/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * Normalises text for matching: removes case, accents, styled forms, lookalikes and emphasis marks.
 */
export function foldText(text: string): string {
  return visibleText(text.replaceAll("´", "'").normalize("NFKD"))
    .replace(/[\p{M}*~]/gu, "")
    .replace(/[^ -_a-z]/gu, (character) => PLAIN_FORMS.get(character) ?? character)
    .toLowerCase();
}
