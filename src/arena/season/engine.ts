import { oneAtATime } from "../../core/concurrency.ts";
import { describeError } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import type { PartOf } from "../../protocol/arena/bundle.ts";
import type { PageRequest } from "../../protocol/paging.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Draft, Submission } from "../rules/submission.ts";
import { dryRun, signHead, submit } from "./accept-intent.ts";
import { advanceTo } from "./advance.ts";
import { beginSeason, type NewSeason } from "./begin.ts";
import { deliverOutbox, deliverSummary } from "./deliver.ts";
import { voidSeason } from "./end.ts";
import type { SeasonHost } from "./host.ts";
import { type BarRequest, barKey, type HideRequest, hideText } from "./moderate.ts";
import { publishDue } from "./publish.ts";
import { identifySender } from "./sender.ts";
import { readCheckpoints } from "./store/log.ts";
import { openStore, readProgress, type SeasonStore } from "./store/progress.ts";
import type { Sql } from "./store/sql.ts";
import { type BundlePin, type BundleSection, pinBundle, readBundleChunk } from "./views/bundle.ts";
import { type LeaderboardQuery, viewEntry, viewLeaderboard } from "./views/entries.ts";
import {
  type CloseQuery,
  type IntentQuery,
  listCloses,
  listIntents,
  listLog,
} from "./views/lists.ts";
import { viewSeason } from "./views/season.ts";

export type SeasonEngine = ReturnType<typeof createSeasonEngine>;

/** All that can be asked of one season. It remembers nothing that its storage does not. */
export function createSeasonEngine(sql: Sql, host: SeasonHost) {
  const { runtime } = host;
  const advances = oneAtATime();
  const deliveries = oneAtATime();
  let opened = openStore(sql);

  const stored = (): SeasonStore => opened ?? refuse("not-found", "There is no such season.");
  /** For reads, which must show a session as published from the instant of its deadline. */
  const current = (): SeasonStore => {
    publishDue(stored(), runtime.now());
    return stored();
  };
  const deliver = () =>
    deliveries(async () => {
      await deliverOutbox(host, stored());
      await deliverSummary(host, stored());
    });
  /** An operator's change stands once it is stored. If D1 is down, the alarm brings it there. */
  const announceChange = async () => {
    await host.wakeAt(runtime.now());
    await deliver().catch((error: unknown) => {
      runtime.log("warn", "season-not-copied", { cause: describeError(error) });
    });
  };

  return {
    async create(season: NewSeason) {
      const isNew = opened === null;
      opened ??= sql.transaction(() => beginSeason(sql, season, runtime.now()));
      // Only D1 leads routes and cron to a season. So a failure there fails the request, and a
      // repeat finishes what the first began.
      await host.wakeAt(runtime.now());
      await deliver();
      if (!isNew) refuse("conflict", `Season ${season.manifest.id} exists. Choose another id.`);
    },
    async void(reason: string, { renew = false } = {}) {
      voidSeason(stored(), { reason, renew }, runtime.now());
      await announceChange();
    },
    async hide(request: HideRequest) {
      const hidden = hideText(current(), request);
      await announceChange();
      return hidden;
    },
    /** Gives the id of the next season, in which the key should be barred too. */
    bar(request: BarRequest) {
      barKey(stored(), request);
      return readProgress(sql).nextSeasonId;
    },
    advance: () => advances(() => advanceTo(host, stored(), runtime.now(), deliver)),

    /** `client` names the sender's IPv4 address or IPv6 /48. */
    async submit(sent: Submission, client?: string) {
      const sender = await identifySender(host, stored(), sent.publicKey, client);
      return submit(host, stored(), sent, sender);
    },
    async check(draft: Draft, client?: string) {
      const sender = await identifySender(host, stored(), draft.publicKey, client);
      return dryRun(stored(), draft, sender, runtime.now());
    },

    summary: () => viewSeason(stored(), runtime.now()),
    detail: () => ({
      season: viewSeason(stored(), runtime.now()),
      manifest: stored().manifest,
      checkpoints: readCheckpoints(sql),
    }),
    closes: (query: CloseQuery) => listCloses(current(), query),
    intents: (query: IntentQuery) => listIntents(current(), query),
    log: (page: PageRequest) => listLog(current(), page),
    leaderboard: (query: LeaderboardQuery) => viewLeaderboard(current(), query),
    entry: (publicKey: Hex) => viewEntry(current(), publicKey),

    async openBundle() {
      const store = current();
      const { opening, pin, head } = pinBundle(store);
      const signature = readProgress(sql).endSignature ?? (await signHead(host, store, head));
      const { manifestHash } = store;
      const ending: PartOf<"end"> = { part: "end", manifestHash, ...head, signature };
      return { opening, pin, ending };
    },
    bundleChunk: (pin: BundlePin, section: BundleSection, from: number) =>
      readBundleChunk(stored(), pin, section, from),
  };
}
