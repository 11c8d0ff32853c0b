export type ArenaServices = Record<never, never>;
