// Ten forks at once, under each isolation, from a running name and from a closed one; and forks of Firefox.
import { afterAll, expect, test } from "bun:test";
import { buildImage, must } from "../support/containers.ts";
import { FIREFOX } from "../support/firefox.ts";
import { makeHome } from "../support/glovebox.ts";
import { loggedIn, serveLogins } from "../support/logins.ts";

const FORKS = Number(process.env.TRIAL_FORKS ?? 10);
const site = serveLogins();
afterAll(() => site.close());

for (const isolation of ["display", "sandbox", "container"]) {
  test(`${FORKS} forks at once under ${isolation} isolation`, async () => {
    const settings = isolation === "container" ? await buildImage() : { GLOVEBOX_ISOLATION: isolation };
    const home = makeHome({ ...settings, ...(isolation !== "display" && site.allow) });
    try {
      const server = await home.serve();
      await site.logIn(server, "ana", { name: "work" });
      for (const source of ["running", "closed"]) {
        const begun = performance.now();
        const forks = await Promise.all(Array.from({ length: FORKS }, () => site.fork(server, "work")));
        console.log(`${isolation}, ${source}: ${FORKS} forks in ${Math.round(performance.now() - begun)} ms`);
        expect(forks.map(({ seen }) => seen)).toEqual(Array(FORKS).fill(loggedIn("ana")));
        expect((await server.ok("list_instances")).count).toBe(FORKS + Number(source === "running"));
        await home.cli(["stop", "--all"]);
      }
    } finally {
      await home.cli(["stop", "--all"]);
      if (isolation === "container") {
        const kept = await must(["podman", "ps", "--all", "--quiet", "--filter=name=-work-"], settings);
        if (kept) await must(["podman", "rm", "--force", ...kept.split("\n")], settings);
      }
      await home.close();
    }
  });
}

test("Firefox's forks have a fresh login from their first request, running or closed", async () => {
  const home = makeHome();
  try {
    const server = await home.serve();
    await site.logIn(server, "ana", { name: "work" }, FIREFOX);
    for (const _ of ["running", "closed"]) {
      expect(await site.fork(server, "work", `${FIREFOX} `)).toMatchObject({ seen: loggedIn("ana"), warnings: [] });
      await home.cli(["stop", "--all"]);
    }
  } finally {
    await home.close();
  }
});
