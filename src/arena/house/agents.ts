import type { ArenaAgent } from "../agent.ts";
import { control } from "./control.ts";
import { reversion } from "./reversion.ts";
import { riskParity } from "./risk-parity.ts";
import { trend } from "./trend.ts";

export const HOUSE_AGENTS: readonly ArenaAgent[] = [trend, reversion, riskParity, control];
