export const ARENA_LIMITS = {
  entries: 10_000,
  /** In a season with `seating`, abstainers are counted apart from its entries. */
  abstainers: 1000,
  intentsPerSession: 10,
  storedBytesPerEntry: 512 * 1024,
  nameCharacters: 64,
  fewestTextCharacters: 20,
  textCharacters: 8000,
} as const;

export const WHOLE_BOOK_BPS = 10_000;
