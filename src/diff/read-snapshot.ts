import { defined } from "../core/errors.ts";
import { isContractAt } from "../history/account.ts";
import { type HistorySources, readHistory } from "../history/read-history.ts";
import { toSentTransaction } from "../history/sent-transaction.ts";
import type { Address } from "../protocol/address.ts";
import { BASE } from "../protocol/chains.ts";
import type { BlockRef } from "../rpc/reader.ts";
import { MAX_TRANSACTIONS, WINDOW_SECONDS } from "./method.ts";
import { recipientsOf, type Snapshot, takeSnapshot } from "./snapshot.ts";

/**
 * A whole snapshot, or an error. What it learns of recipients goes into `hasCode` as it arrives:
 * to resume, pass that map and the same pinned block again.
 */
export async function readSnapshot(
  sources: HistorySources,
  wallet: Address,
  pinned: BlockRef,
  hasCode = new Map<Address, boolean>(),
): Promise<Snapshot> {
  const history = await readHistory(
    sources,
    { chainId: BASE, wallet, pinned },
    {
      windowSeconds: WINDOW_SECONDS,
      maxActions: MAX_TRANSACTIONS,
      isSentOnly: true,
      decode: (action) => toSentTransaction(wallet, action),
    },
  );
  const recipients = [...new Set(recipientsOf(history.actions))];
  const unread = recipients.filter((address) => !hasCode.has(address));
  await sources.reader.readAll(
    unread.map((address) => isContractAt(address, pinned.number)),
    (isContract, index) => {
      hasCode.set(defined(unread[index]), isContract);
      sources.onProgress?.({
        stage: "finding contracts",
        done: hasCode.size,
        total: recipients.length,
      });
    },
  );
  return takeSnapshot(history, hasCode);
}
