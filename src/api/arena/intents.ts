import { readDraft, readSubmission } from "../../arena/rules/submission.ts";
import type {
  checkIntentRoute,
  IntentCheck,
  submitIntentRoute,
} from "../../protocol/arena/routes.ts";
import { malformed, ProblemError } from "../../protocol/problem.ts";
import type { RouteInput, RouteReply } from "../../protocol/route.ts";
import { spendRate } from "../rate-limit.ts";
import type { Services } from "../services.ts";

/** The signature is checked here, where there are many isolates, and not in the season's one. */
export async function submitIntent(
  services: Services,
  { params, headers, body }: Omit<RouteInput<typeof submitIntentRoute>, "query">,
): Promise<RouteReply<typeof submitIntentRoute>> {
  await spendRate(services, "intents");
  const { "x-agent-key": publicKey, "x-agent-signature": signature } = headers;
  const sent = await readSubmission({ body, publicKey, signature });
  const { receipt, isRepeat } = await services.askSeason(params.id, (season) =>
    season.submit(sent, siteOf(services)),
  );
  return { status: isRepeat ? 200 : 201, body: receipt };
}

export async function checkIntent(
  services: Services,
  { params, headers, body }: Omit<RouteInput<typeof checkIntentRoute>, "query">,
): Promise<IntentCheck> {
  await spendRate(services, "intents");
  const { "x-agent-key": publicKey, "x-agent-signature": signature } = headers;
  if (signature && !publicKey) {
    const message = "Send the key with the signature, or neither.";
    throw new ProblemError(malformed([{ field: "x-agent-key", message }]));
  }
  const draft =
    publicKey && signature
      ? await readSubmission({ body, publicKey, signature })
      : readDraft(body, publicKey);
  const check = await services.askSeason(params.id, (season) =>
    season.check(draft, siteOf(services)),
  );
  return { ...check, signatureChecked: signature !== undefined };
}

/** Rate limits count an IPv6 /64. One subscriber may hold a /48, so seats are counted by that. */
function siteOf({ client }: Services): string {
  return client.replace(/:[0-9a-f]+::\/64$/, "::/48");
}
