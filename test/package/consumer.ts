// A user's program. The package check compiles it against the installed types, and runs it on Node 20.
import { createClient, type Envelope, gate, generateKey, importKey } from "trackrecord/sdk";

/** Does not compile if a type has decayed to `any`. */
type Known<T> = 0 extends 1 & T ? never : T;

export async function useSdk(url: string, wallet: string) {
  const client = createClient({ url });
  const envelope: Envelope = await client.getWalletReport(wallet);
  const grade: Known<Envelope["report"]["grade"]> = envelope.report.grade;
  const { passed } = await gate(client, wallet, { minCoverage: 50 });
  const key = await generateKey();
  const isKeyKept = (await importKey(key.toPem())).publicKey === key.publicKey;
  return { grade, reportHash: envelope.reportHash, passed, isKeyKept };
}
