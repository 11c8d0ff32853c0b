export type CensusServices = Record<never, never>;
