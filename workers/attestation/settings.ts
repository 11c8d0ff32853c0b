export const attestationSettings = {};
