import * as z from "zod";
import type { Hex } from "../core/hash.ts";
import { agentIdInput, agentIdSchema, REGISTRIES } from "./agent-id.ts";
import { chainIdSchema } from "./chains.ts";
import { pageOf, pageQuery } from "./paging.ts";
import { defineRoute } from "./route.ts";
import {
  addressSchema,
  countSchema,
  hashSchema,
  hexInput,
  hexSchema,
  timeSchema,
} from "./scalars.ts";

export const CENSUS_LIMITS = {
  registrationBytes: 256 * 1024,
  nameCharacters: 120,
  descriptionCharacters: 1000,
  services: 16,
  endpointCharacters: 256,
  urlCharacters: 2048,
  searchCharacters: 200,
  keysPerAgent: 20,
  walletSignatureBytes: 4096,
} as const;

export const REGISTRATION_STATES = ["none", "pending", "read", "unreadable"] as const;

const THIRD_PARTY = "Third-party text, from the agent's registration file";

export const agentSummarySchema = z
  .object({
    agentId: agentIdSchema,
    registry: z.enum(REGISTRIES),
    chainId: chainIdSchema,
    wallet: addressSchema.nullable().meta({ description: "Null once it has been cleared" }),
    name: z.string().nullable().meta({ description: THIRD_PARTY }),
    description: z.string().nullable().meta({ description: THIRD_PARTY }),
  })
  .meta({ id: "AgentSummary" });
export type AgentSummary = z.infer<typeof agentSummarySchema>;

const agentServiceSchema = z.object({ name: z.string().nullable(), endpoint: z.string() });
export type AgentService = z.infer<typeof agentServiceSchema>;

const agentLinkSchema = z
  .object({
    agentId: agentIdSchema,
    publicKey: hexSchema(32),
    wallet: addressSchema,
    linkedAt: timeSchema,
    message: z.string().meta({ description: "The text that both signatures cover" }),
    walletSignature: z.string(),
    keySignature: hexSchema(64),
  })
  .meta({ id: "AgentLink" });
export type AgentLink = z.infer<typeof agentLinkSchema>;

export const agentSchema = z
  .object({
    ...agentSummarySchema.shape,
    owner: addressSchema.nullable().meta({ description: "Who holds the ERC-8004 token" }),
    agentsOnWallet: countSchema,
    registration: z.object({
      state: z.enum(REGISTRATION_STATES),
      error: z.string().nullable().meta({ description: "Why the last try to read it failed" }),
      url: z.string().nullable().meta({ description: "Null when the file is stored on chain" }),
      services: z.array(agentServiceSchema).meta({ description: THIRD_PARTY }),
      x402Support: z.boolean().nullable(),
    }),
    hiddenTextHash: hashSchema.nullable().meta({
      description: "Set when the operator has hidden the agent's text: the hash of what was hidden",
    }),
    links: z.array(agentLinkSchema).meta({ description: "The arena keys linked to this agent" }),
  })
  .meta({ id: "Agent" });
export type Agent = z.infer<typeof agentSchema>;

export const agentParams = z.object({ agentId: agentIdInput });

export const listAgentsRoute = defineRoute({
  id: "listAgents",
  method: "get",
  path: "/v1/agents",
  tag: "Census",
  summary: "List or search the Census, lowest id first",
  query: z.object({
    q: z.string().max(CENSUS_LIMITS.searchCharacters).optional().meta({
      description: "The starts of words in a name, an id, a token number, or a wallet or owner",
    }),
    ...pageQuery,
  }),
  replies: { 200: { description: "A page of agents", schema: pageOf(agentSummarySchema) } },
});

export const getAgentRoute = defineRoute({
  id: "getAgent",
  method: "get",
  path: "/v1/agents/{agentId}",
  tag: "Census",
  summary: "An agent, its registration and its linked arena keys",
  params: agentParams,
  replies: { 200: { description: "The agent", schema: agentSchema } },
  problems: ["not-found"],
});

const publicKeyInput = hexInput(32).meta({ description: "The arena's Ed25519 public key, in hex" });

export const getLinkMessageRoute = defineRoute({
  id: "getLinkMessage",
  method: "get",
  path: "/v1/agents/{agentId}/link-message",
  tag: "Census",
  summary: "The text that an agent's wallet and an arena key both sign, to be linked",
  params: agentParams,
  query: z.object({ publicKey: publicKeyInput }),
  replies: {
    200: {
      description: "The text. It changes with each link, and with the agent's wallet",
      schema: z.object({ message: z.string(), wallet: addressSchema }),
    },
  },
  problems: ["not-found", "no-wallet"],
});

export const linkKeyRoute = defineRoute({
  id: "linkKey",
  method: "post",
  path: "/v1/agents/{agentId}/links",
  tag: "Census",
  summary: "Link an arena key to an agent, until the agent's wallet changes",
  params: agentParams,
  body: z.strictObject({
    publicKey: publicKeyInput,
    walletSignature: z
      .string()
      .max(2 + 2 * CENSUS_LIMITS.walletSignatureBytes)
      .regex(/^0x(?:[0-9a-fA-F]{2})*$/, "Expected 0x and whole bytes in hex.")
      .transform((text) => text.toLowerCase() as Hex)
      .meta({ description: "EIP-191 (`personal_sign`). A contract wallet is asked by ERC-1271" }),
    keySignature: hexInput(64).meta({ description: "Ed25519, over the text in UTF-8" }),
  }),
  replies: {
    200: { description: "A repeat: the link already stands", schema: agentLinkSchema },
    201: { description: "The new link", schema: agentLinkSchema },
  },
  problems: ["not-found", "no-wallet", "bad-signature", "conflict", "rate-limited", "unavailable"],
});

export const getLinkRoute = defineRoute({
  id: "getLink",
  method: "get",
  path: "/v1/links/{publicKey}",
  tag: "Census",
  summary: "The agent that an arena key is linked to",
  params: z.object({ publicKey: publicKeyInput }),
  replies: {
    200: {
      description: "The link and its agent",
      schema: z.object({ link: agentLinkSchema, agent: agentSummarySchema }),
    },
  },
  problems: ["not-found"],
});

export const hideAgentTextRoute = defineRoute({
  id: "hideAgentText",
  method: "post",
  path: "/v1/admin/agents/{agentId}/hide",
  tag: "Admin",
  summary: "Hide an agent's text and keep its hash, or show it again",
  params: agentParams,
  body: z.strictObject({ hidden: z.boolean().default(true) }),
  replies: { 200: { description: "The agent, as the public now sees it", schema: agentSchema } },
  problems: ["not-found"],
});
