/** Wide enough that the error of a few dozen roundings never reaches 10^-18 USD. */
const ONE = 10n ** 100n;

const TICK_STEP = (ONE * 10_001n) / 10_000n;

/** floor(amount × 1.0001^tick), in integers alone, so that every machine gets the same digits. */
export function scaleByTick(amount: bigint, tick: number): bigint {
  let power = ONE;
  let square = TICK_STEP;
  for (let rest = Math.abs(tick); rest > 0; rest >>= 1) {
    if (rest & 1) power = (power * square) / ONE;
    square = (square * square) / ONE;
  }
  return tick >= 0 ? (amount * power) / ONE : (amount * ONE) / power;
}
