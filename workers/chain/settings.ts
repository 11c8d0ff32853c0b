export const chainSettings = {};
