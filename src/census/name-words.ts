/** Chinese and Japanese put no spaces between words, so each ideograph counts as one. */
const WORD = /\p{Ideographic}|(?:(?!\p{Ideographic})[\p{L}\p{N}\p{M}])+/gu;

/** Between the parts of `PhantomAgent42` or `AIAgent`. */
const INNER_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\p{N})/u;

/** Only letters and digits, so no word can be taken for FTS5's query syntax. */
export function wordsOf(text: string): string[] {
  return text.normalize("NFKC").match(WORD) ?? [];
}

/** What a name is found by: its words, and the parts of those that are run together. */
export function searchWordsOf(name: string | null): string | null {
  if (name === null) return null;
  const words = wordsOf(name).flatMap((word) => [word, ...word.split(INNER_BOUNDARY)]);
  return [...new Set(words)].join(" ");
}
