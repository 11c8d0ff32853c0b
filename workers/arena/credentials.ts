import { hasRankedResult } from "../../src/arena/directory.ts";
import type { Credentials } from "../../src/arena/season/store/entries.ts";
import { findStanding } from "../../src/backtest/pipeline/store/find-reports.ts";
import { findLinkByKey } from "../../src/census/store/links.ts";
import type { Hex } from "../../src/core/hash.ts";
import { LINKED_GRADES } from "../../src/protocol/arena/entry.ts";
import type { Database } from "../../src/storage/database.ts";

/** Joins the Arena's results, the Census's links and the Backtest's grades, as no feature may. */
export async function readCredentials(db: Database, publicKey: Hex): Promise<Credentials> {
  const [hasCareer, linked] = await Promise.all([
    hasRankedResult(db, publicKey),
    findLinkByKey(db, publicKey),
  ]);
  if (linked === undefined) return { isEstablished: hasCareer, link: null };

  const { agentId, wallet } = linked.link;
  const standing = await findStanding(db, { chainId: linked.agent.chainId, address: wallet });
  const grade = LINKED_GRADES.find((each) => each === standing.grade);
  return { isEstablished: true, link: grade ? { agentId, wallet, grade } : null };
}
