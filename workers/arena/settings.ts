export const arenaSettings = {};
