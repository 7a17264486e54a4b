// Shows the captured screens on an instance, and parses them through the executable over MCP.
import { join } from "node:path";
import sharp from "sharp";
import { eventually, makeHome } from "../../test/support/glovebox.ts";

const pixelsOf = (picture: string | Buffer) => sharp(picture).removeAlpha().raw().toBuffer();

/** `slides` are paths, or "-" for text to warm up on. */
export async function openShow(env: Record<string, string>, slides: string[]) {
  const home = makeHome(env);
  try {
    const server = await home.serve();
    const command = ["/usr/bin/python3", join(import.meta.dirname, "slides.py"), ...slides];
    await server.ok("launch_app", { command: command.map((word) => JSON.stringify(word)).join(" ") });
    let shown = -1;
    return {
      home,
      server,
      /** Returns once the instance shows the next slide, to the pixel. */
      async next() {
        if (++shown) await server.ok("press_keys", { keys: "n" });
        if (slides[shown] === "-") return void (await server.ok("wait_for_stable"));
        const wanted = await pixelsOf(slides[shown]);
        const isShown = async () =>
          wanted.equals(await pixelsOf((await server.ok("screenshot", { format: "png" })).image));
        await eventually(isShown, `${slides[shown]} is on the screen`);
      },
      /** The first page comes as an agent gets it, with the numbered image, and only that call is timed. */
      async parse(granularity: "line" | "word") {
        const args = { source: "vision", granularity };
        const started = performance.now();
        let page = await server.ok("parse_screen", args);
        const ms = performance.now() - started;
        if (page.via !== "service" || page.warnings) throw new Error(`An unusual parse: ${page.via}, ${page.warnings}`);
        const elements = [...page.elements];
        while (page.truncated) {
          page = await server.ok("parse_screen", { ...args, image: false, offset: elements.length });
          elements.push(...page.elements);
        }
        return { elements, ms };
      },
      servicePid: async (): Promise<number> => (await server.ok("status")).vision.omniparser.service.pid,
      [Symbol.asyncDispose]: () => home.close(),
    };
  } catch (cause) {
    await home.close();
    throw cause;
  }
}
