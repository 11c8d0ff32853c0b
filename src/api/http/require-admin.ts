import { timingSafeEqual } from "hono/utils/buffer";
import { refuse } from "../../protocol/problem.ts";

export async function requireAdmin(token: string | undefined, authorization: string | undefined) {
  if (token === undefined) {
    refuse("unauthorized", "The admin routes are closed. Set the ADMIN_TOKEN secret to open them.");
  }
  const given = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "";
  if (!(await timingSafeEqual(token, given))) {
    refuse("unauthorized", "Send the operator's token as `Authorization: Bearer <token>`.");
  }
}
