import { WiredObject } from "../wired-object.ts";

export class EndpointBudgetObject extends WiredObject {}
