export const backtestSettings = {};
