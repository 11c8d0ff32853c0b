export interface ClockSetting {
  /** The calendar time at the moment of setting. */
  nowMs: number;
  /** A frozen clock lets a test stand one millisecond from a deadline. */
  frozen?: boolean;
}

// Miniflare runs the Worker and its Durable Objects in one isolate, so they share this.
let current: { setting: ClockSetting; setAtMs: number } | undefined;

export function setClock(setting: ClockSetting): void {
  current = { setting, setAtMs: Date.now() };
}

export function readClock(): number {
  if (current === undefined) return Date.now();
  const { setting, setAtMs } = current;
  return setting.frozen ? setting.nowMs : setting.nowMs + Date.now() - setAtMs;
}
