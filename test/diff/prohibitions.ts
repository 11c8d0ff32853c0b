import { expect } from "vitest";

const FORBIDDEN = [
  /0x[0-9a-f]{64}|hash/i,
  /\d\d:\d\d|\b\d{10}(\d{3})?\b|block/i,
  /price|wei\b/i,
  /score|grade|flag|rating|alert|warn|risk|safe|danger|suspic|malicious|scam|trust|threat/i,
  /\b(good|bad|better|worse|should|recommend\w*|careful|unusual|anomal\w+|compromised)\b/i,
];
/** The disclaimer, and Safe as the name of a kind of account. */
const ALLOWED = /not risk|Safe executions?|A Safe\.|"safe(-execution)?"/g;

export function expectOnlyDescription(shown, counterparties) {
  const rest = shown
    .replace(ALLOWED, "")
    .replace(/[0-9a-f-]{36}"/g, (id) => (id.includes("-") ? "" : id));
  for (const pattern of [...FORBIDDEN, new RegExp(counterparties.join("|"), "i")]) {
    expect(rest).not.toMatch(pattern);
  }
}
