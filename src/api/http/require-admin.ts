import { timingSafeEqual } from "hono/utils/buffer";
import { refuse } from "../../protocol/problem.ts";

/** Empty when the header holds none. */
export function bearerToken(authorization: string | undefined): string {
  return /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "";
}

export async function requireAdmin(token: string | undefined, authorization: string | undefined) {
  if (token === undefined) {
    refuse("unauthorized", "The admin routes are closed. Set the ADMIN_TOKEN secret to open them.");
  }
  if (!(await timingSafeEqual(token, bearerToken(authorization)))) {
    refuse("unauthorized", "Send the operator's token as `Authorization: Bearer <token>`.");
  }
}
