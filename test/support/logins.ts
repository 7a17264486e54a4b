import { serveSite } from "./site.ts";

const COOKIES = [
  "session=USER; HttpOnly; SameSite=Strict",
  "kept=USER; Max-Age=9999",
  "__Host-secure=USER; Secure; Path=/",
  "parted=USER; Secure; SameSite=None; Partitioned",
];

/** What `/account` reports in a browser that has logged in as `user`. */
export const loggedIn = (user) => ({
  cookies: COOKIES.map((cookie) => cookie.split(";")[0].replace("USER", user)).sort(),
  stored: user,
});
export const LOGGED_OUT = { cookies: [], stored: null };

/**
 * `/login?USER` sets each kind of cookie and localStorage, and reports `login`. `/account` reports `account`: the
 * cookies that its own request carried, and what is stored.
 */
export function serveLogins() {
  const page = (script, headers = []) =>
    new Response(
      `<title>Shop</title><script>const tell = (name, value) => fetch("/report", { method: "POST", body: JSON.stringify({ name, value }) }); ${script}</script>`,
      { headers: [["content-type", "text/html"], ...headers] },
    );
  const site = serveSite({
    "/login"({ url }) {
      const user = new URL(url).search.slice(1);
      const cookies = COOKIES.map((cookie) => ["set-cookie", cookie.replace("USER", user)]);
      return page(`localStorage.user = "${user}"; tell("login", true)`, cookies);
    },
    "/account"({ headers }) {
      const cookies = JSON.stringify(headers.get("cookie")?.split("; ").sort() ?? []);
      return page(`tell("account", { cookies: ${cookies}, stored: localStorage.getItem("user") })`);
    },
  });
  // Only on localhost may plain HTTP set a secure cookie.
  const origin = site.otherOrigin;
  return {
    ...site,
    origin,
    allow: { GLOVEBOX_ALLOW: new URL(origin).host },
    async logIn(server, user, more = {}, browser = "chromium") {
      const command = `${browser} ${origin}/login?${user}`;
      const launched = await server.ok("launch_app", { command, size: "800x600", ...more });
      await site.take("login");
      return launched;
    },
    /** Starts a fork on `/account`. `seen` is what that page reported. */
    async fork(server, from, start = "chromium ") {
      const launched = await server.ok("launch_app", { command: `${start}${origin}/account`, from, size: "800x600" });
      return { ...launched, seen: await site.take("account") };
    },
  };
}
