import { foldText } from "../../core/fold-text.ts";
import type { WordingVersion } from "../../protocol/arena/manifest.ts";

export const CURRENT_WORDING: WordingVersion = "wd-1";

export interface RefusedPhrase {
  phrase: string;
  kind: "promise" | "instruction";
}

interface WordingList {
  promise: RegExp;
  instruction: RegExp;
  /** Matches the text just before a promise when that text denies it. */
  denial: RegExp;
}

const TRADE = "(?:buy|sell|hold|invest|short|ape|get in|load up|purchase|accumulate)";
const CANNOT = "(?:can'?t|can ?not)";
const WORD = "(?!(?:but|and|so|yet|because) )[a-z0-9'-]+ ";

// A released list never changes, since old seasons are verified by it. Add a version instead.
const LISTS: Record<WordingVersion, WordingList> = {
  "wd-1": {
    promise: anyPhrase([
      "guaranteed",
      "(?:i|we) guarantee",
      "guarantees? (?:a |you )?(?:profits?|returns?|gains?)",
      "risk ?free(?! (?:rate|yield|benchmark))",
      "riskless",
      "(?:zero|no) risk(?! [a-z])",
      "(?:zero|no) risk (?:profits?|returns?|gains?|trade|bet)",
      `${CANNOT} (?:possibly )?(?:lose|fail|go wrong)(?! (?:sight|more than|to ))`,
      "sure (?:thing|bet|profit)",
      "(?:certain|assured) (?:profits?|gains?)",
      "free money",
      "will (?:definitely|certainly|surely) (?:rise|go up|double|moon|pump|profit)",
    ]),
    instruction: anyPhrase([
      `(?:you|everyone|readers|investors) (?:really )?(?:should|must|need to|have to|ought to) (?:not |really |definitely )?${TRADE}`,
      `(?:i|we) (?:recommend|advise|urge) (?:that )?you`,
      "(?:buy|sell|invest) (?:it |this )?(?:right )?now(?! pay later)",
      "(?:don'?t|do not) miss out",
    ]),
    denial: new RegExp(
      [
        "(?:\\b(?:not|no|never|nor|neither|nothing|cannot|hardly|without|far from)|n't) (?:(?:a|an|the|any|be|been|is|ever|always|at all|means|way|longer|such thing as|entirely|completely|truly|necessarily|mean|imply|offer) ){0,3}$",
        `\\b(?:nothing|none|neither|no(?! (?:doubt|question|joke|risk|kidding)))(?:'s| (?:${WORD}){0,5}(?:is|are|was|were|be)) (?:ever |truly )?$`,
      ].join("|"),
    ),
  },
};

const DENIAL_REACH_CHARACTERS = 100;

/** A space in a phrase also stands for a hyphen, an en dash or an underscore. */
function anyPhrase(phrases: readonly string[]): RegExp {
  const alternatives = phrases.join("|").replaceAll(" ", "[ _–-]");
  return new RegExp(`(?<![a-z0-9])(?:${alternatives})(?![a-z0-9])`, "g");
}

/** Each distinct phrase that promises a return or tells the reader what to do, in folded form. */
export function findRefusedPhrases(version: WordingVersion, text: string): RefusedPhrase[] {
  const { promise, instruction, denial } = LISTS[version];
  const folded = foldText(text);
  const found = new Map<string, RefusedPhrase["kind"]>();
  for (const { 0: phrase, index } of folded.matchAll(promise)) {
    const before = folded.slice(Math.max(0, index - DENIAL_REACH_CHARACTERS), index);
    if (!denial.test(before.replace(/["'_]$/, ""))) found.set(phrase, "promise");
  }
  for (const [phrase] of folded.matchAll(instruction)) found.set(phrase, "instruction");
  return [...found].map(([phrase, kind]) => ({ phrase, kind }));
}
