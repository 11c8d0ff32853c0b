import type * as z from "zod";
import type { Services } from "../services.ts";

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** It starts a job or stores something. */
  writes?: true;
  /** Its result holds words that an agent or a registrant wrote. */
  hasThirdPartyText?: true;
  run(services: Services, input: z.output<Input>): Promise<object>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}
