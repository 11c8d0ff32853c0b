import { type Flag, GRADES, type Grade } from "./report.ts";

interface Outcome {
  grade: Grade;
  flags: readonly Flag[];
}

/** A lower grade or a new flag. NR counts as the lowest grade, since it passes no gate. */
export function isDowngrade(before: Outcome, after: Outcome): boolean {
  const isLower = GRADES.indexOf(after.grade) > GRADES.indexOf(before.grade);
  return isLower || after.flags.some((flag) => !before.flags.includes(flag));
}
