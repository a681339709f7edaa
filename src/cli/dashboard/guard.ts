import type { MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";

/** Any port, since a tunnel may change it. Another name would be a site posing as this machine. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Lets through only requests that hold the token and come from the dashboard's own page, the
 * address bar or a program. There is no cookie, because a browser would send it to every port of
 * this machine, and so to its other users.
 */
export function guard(token: string): MiddlewareHandler {
  return async (context, next) => {
    const { host = "", origin, authorization, "sec-fetch-site": site } = context.req.header();
    const isOwn =
      OWN_HOST.test(host) &&
      (origin === undefined || origin === `http://${host}`) &&
      (site === undefined || site === "same-origin" || site === "none");
    if (!isOwn) {
      return context.text("Other sites are refused. Paste the address into the address bar.", 403);
    }
    const given = authorization?.replace(/^Bearer /i, "") ?? context.req.query("token") ?? "";
    if (!(await timingSafeEqual(given, token))) {
      return context.text("Open the whole address that Forestall printed, with its token.", 401);
    }
    return next();
  };
}
