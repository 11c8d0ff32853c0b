// `npm run advance -- <days>`: moves the running demo's chain and clock forward.
import { chooseDemo, exitWith, parseDays, parsePort } from "./demo/arguments.ts";
import { findRunningDemos, requestAdvance } from "./demo/remote-control.ts";

try {
  const days = parseDays(process.argv.slice(2));
  const demo = chooseDemo(findRunningDemos(), parsePort(process.env.PORT));
  await requestAdvance(demo, days, console.log);
} catch (error) {
  exitWith(error);
}
