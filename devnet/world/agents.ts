import { gzipSync } from "node:zlib";
import { type Hex, sha256Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { registryAgentId } from "../../src/protocol/agent-id.ts";
import { BASE, type ChainId, ETHEREUM } from "../../src/protocol/chains.ts";
import { addressOf } from "../chain/accounts.ts";
import type { Call } from "../chain/mine.ts";
import {
  type AcpGeneration,
  clearAgentWallet,
  createAcpJob,
  registerAgent,
  setAcpProvider,
  setAgentWallet,
} from "../contracts/registries.ts";
import { CHARACTERS } from "./characters/index.ts";
import { inTurn } from "./script.ts";

export interface RegisteredAgent {
  agentId: string;
  tokenId: number;
  /** Null where the URI gives no file. */
  name: string | null;
  /** Null once cleared. */
  wallet: Address | null;
  uri: string;
  file: string | null;
}

interface Applicant {
  name: string | null;
  description?: string;
  wallet: Address | null;
  /** In place of a URI that leads to the file. */
  uri?: string;
}

const { shared, mainnetKeeper, acpProvider, shakyAcpProvider, ...others } = CHARACTERS;

const fleet = Array.from({ length: shared.plan.agents }, (_, index) => ({
  ...shared,
  name: `${shared.name} ${index + 1}`,
}));

const URI_FORMS = [
  (file: string) => `data:application/json;base64,${btoa(file)}`,
  (file: string) => `ipfs://${contentId(file)}`,
  (file: string) => `data:application/json;enc=gzip;base64,${gzipSync(file).toString("base64")}`,
  (file: string) => `data:application/json,${encodeURIComponent(file)}`,
  (file: string) => file,
] as const;

export const AGENTS: Record<ChainId, RegisteredAgent[]> = {
  [BASE]: enrol(BASE, [
    ...Object.values(others),
    ...fleet,
    { name: "Retired Agent", description: "Its wallet was cleared.", wallet: null },
    { name: null, uri: "", wallet: addressOf("unused wallet") },
    { name: null, uri: "coming soon", wallet: null },
  ]),
  [ETHEREUM]: enrol(ETHEREUM, [mainnetKeeper, CHARACTERS.carefulTrader]),
};

const ACP_JOBS: { generation: AcpGeneration; provider: Address; setLater?: true }[] = [
  { generation: 1, provider: acpProvider.wallet },
  { generation: 2, provider: CHARACTERS.contractWallet.wallet },
  { generation: 3, provider: shakyAcpProvider.wallet, setLater: true },
  { generation: 3, provider: CHARACTERS.scheduledBot.wallet },
];

/** The files that the IPFS stand-in serves, by content id. */
export const IPFS_FILES: Record<string, string> = Object.fromEntries(
  Object.values(AGENTS)
    .flat()
    .flatMap(({ file }) => (file === null ? [] : [[contentId(file), file]])),
);

/** One owner registers them all, so that no registration is part of a character's history. */
export function registrationCalls(chainId: ChainId): Call[] {
  return AGENTS[chainId].flatMap(({ tokenId, uri, wallet }) => [
    registerAgent(uri),
    wallet === null ? clearAgentWallet(tokenId) : setAgentWallet(tokenId, wallet),
  ]);
}

export function acpCalls(): Call[] {
  return ACP_JOBS.flatMap((job) => {
    if (!job.setLater) return [createAcpJob(job.generation, job.provider)];
    const jobId = ACP_JOBS.filter(({ generation }) => generation === 3).indexOf(job) + 1;
    return [createAcpJob(3), setAcpProvider(jobId, job.provider)];
  });
}

function enrol(chainId: ChainId, applicants: Applicant[]): RegisteredAgent[] {
  return applicants.map(({ name, description, wallet, uri }, tokenId) => {
    const agent = { agentId: registryAgentId(chainId, tokenId), tokenId, name, wallet };
    if (uri !== undefined) return { ...agent, uri, file: null };
    const type = "https://eips.ethereum.org/EIPS/eip-8004#registration-v1";
    const file = JSON.stringify({ type, name, description, active: wallet !== null });
    return { ...agent, uri: inTurn(URI_FORMS, tokenId)(file), file };
  });
}

/** A version 1 CID of raw bytes under SHA-256, in base 32. */
export function contentId(file: string): string {
  const cid: Hex = `0x01551220${sha256Hex(file).slice(2)}`;
  // 36 bytes and two bits of padding make 58 digits.
  const digits = (BigInt(cid) << 2n).toString(32).padStart(58, "0");
  const alphabet = "abcdefghijklmnopqrstuvwxyz234567";
  return `b${[...digits].map((digit) => alphabet[Number.parseInt(digit, 32)]).join("")}`;
}
