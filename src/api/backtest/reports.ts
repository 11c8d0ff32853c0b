import {
  findCurrentEnvelope,
  findEnvelopeByHash,
  findStanding,
  pageReports,
} from "../../backtest/pipeline/store/find-reports.ts";
import { findWallet, type WalletKey } from "../../backtest/pipeline/store/wallets.ts";
import { findAgent } from "../../census/store/find-agents.ts";
import type { Hex } from "../../core/hash.ts";
import { findOpenJob } from "../../jobs/job-rows.ts";
import type { AgentEnvelope } from "../../protocol/backtest.ts";
import { BASE, CHAINS, ETHEREUM } from "../../protocol/chains.ts";
import type { PageRequest } from "../../protocol/paging.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Envelope } from "../../protocol/report.ts";
import type { AttestationServices } from "../attestation/services.ts";
import type { BaseServices } from "../base-services.ts";

type ReportServices = BaseServices & AttestationServices;

export async function findWalletReport(
  services: ReportServices,
  key: WalletKey,
): Promise<Envelope | undefined> {
  const envelope = await findCurrentEnvelope(services.db, key, services.runtime.now());
  return envelope && withAttestation(services, envelope);
}

export async function getWalletReport(services: ReportServices, key: WalletKey): Promise<Envelope> {
  return (
    (await findWalletReport(services, key)) ??
    refuse("not-graded", await whyNotGraded(services, key))
  );
}

export async function getReport(services: ReportServices, reportHash: Hex): Promise<Envelope> {
  const envelope = await findEnvelopeByHash(services.db, reportHash, services.runtime.now());
  if (!envelope) refuse("not-found", "This server has published no report with that hash.");
  return withAttestation(services, envelope);
}

export async function getAgentReport(
  services: ReportServices,
  agentId: string,
): Promise<AgentEnvelope> {
  const agent = await findAgent(services.db, agentId);
  if (!agent) refuse("not-found", `The Census has no agent ${agentId}. Search at /v1/agents.`);
  const { chainId, wallet: address } = agent;
  if (!address) refuse("no-wallet", `${agentId} has no wallet, so there is nothing to grade.`);

  const [envelope, otherChain] = await Promise.all([
    getWalletReport(services, { chainId, address }),
    getStanding(services, { chainId: chainId === BASE ? ETHEREUM : BASE, address }),
  ]);
  return { ...envelope, agent, otherChain };
}

export function getStanding({ db }: BaseServices, key: WalletKey) {
  return findStanding(db, key);
}

export function getWalletHistory({ db }: BaseServices, key: WalletKey, page: PageRequest) {
  return pageReports(db, key, page);
}

async function withAttestation(services: ReportServices, envelope: Envelope): Promise<Envelope> {
  return { ...envelope, attestation: await services.reportAttestation(envelope.reportHash) };
}

async function whyNotGraded({ db }: BaseServices, key: WalletKey): Promise<string> {
  const [job, wallet] = await Promise.all([
    findOpenJob(db, { kind: "grade", ...key }),
    findWallet(db, key),
  ]);
  const path = `/v1/wallets/${CHAINS[key.chainId].name}/${key.address}`;
  const next = job
    ? `Follow its grading at /v1/jobs/${job.id}.`
    : `POST to ${path} to ask for one.`;
  const error = job?.error ?? wallet?.error;
  return `This wallet has no report yet. ${next}${error ? ` The last try stopped: ${error}` : ""}`;
}
