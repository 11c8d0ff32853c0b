export const censusSettings = {};
