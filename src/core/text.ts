/** Untrusted text on one line, without terminal control or text direction characters. */
export function inertText(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, " ");
}

/** At most `maxCharacters`, cut between code points. */
export function shorten(text: string, maxCharacters: number): string {
  const characters = [...text.slice(0, 2 * maxCharacters + 1)];
  if (characters.length <= maxCharacters) return text;
  return `${characters.slice(0, maxCharacters - 1).join("")}…`;
}

/** `1 swap`, `1,200 swaps`. */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? singular : plural}`;
}
