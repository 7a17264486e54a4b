import { join } from "node:path";
import { eventually } from "../glovebox.ts";
import { pythonPackage } from "../outside.ts";

/** Seeds the task's own generator, and reports the task's own score. */
const scorer = (seed, limitMs) => `<script>
  const [start, end] = [core.startEpisodeReal, core.endEpisode];
  core.startEpisodeReal = () => { Math.seedrandom(${seed}); ${limitMs ? `core.EPISODE_MAX_TIME = ${limitMs};` : ""} start(); };
  core.endEpisode = (...args) => { end(...args); fetch("/score", { method: "POST", body: WOB_RAW_REWARD_GLOBAL }); };
</script>`;

/** Serves MiniWoB++ on loopback. `limitMs` replaces each task's own time limit. */
export function serveMiniwob({ limitMs } = {}) {
  const folder = join(pythonPackage("miniwob==1.1.0"), "miniwob/html");
  let score;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/score") score = Number(await request.text());
      const file = Bun.file(join(folder, pathname));
      if (!(await file.exists())) return new Response(null, { status: 204 });
      if (!pathname.endsWith(".html")) return new Response(file);
      const page = (await file.text()) + scorer(Number(searchParams.get("seed")), limitMs);
      return new Response(page, { headers: { "content-type": "text/html" } });
    },
  });
  return {
    /** Plays one episode, and resolves to its score: 1 where it is solved. */
    async play(glovebox, task, seed, solve) {
      await glovebox.ok("browser", {
        action: "navigate",
        url: `http://127.0.0.1:${server.port}/miniwob/${task}.html?seed=${seed}`,
      });
      score = undefined;
      await glovebox.ok("click_element", { text: "START" });
      const look = async (args) =>
        (await glovebox.ok("parse_screen", { image: false, ...args })).elements.filter(
          ({ source }) => source === "dom",
        );
      const elements = await look();
      await solve({ call: glovebox.ok, look, elements, goal: elements[0].label });
      await eventually(() => score !== undefined, `${task} gives a score`, (limitMs ?? 30_000) + 2000);
      return score;
    },
    close: () => server.stop(true),
  };
}
