import { eventually } from "./glovebox.ts";
import { startBrowser, startView } from "./viewer.ts";

/** Runs in the viewer's page. After each frame of WebGL, it notes what is lit, across from the middle of the laptop. */
function watchFrames() {
  window.drawn = [];
  const { clear } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.clear = function (mask) {
    clear.call(this, mask);
    const frame = {};
    window.drawn.push(frame);
    if (window.looksAtFrames) queueMicrotask(() => Object.assign(frame, look(this)));
  };
  function look(gl) {
    const { width, height } = gl.canvas;
    const data = new Uint8Array(width * height * 4);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, data);
    const screen = document.getElementById("frame").getBoundingClientRect();
    const middle = screen.x + screen.width / 2 - gl.canvas.getBoundingClientRect().x;
    const [lit, glowing] = [new Set(), new Set()];
    for (let at = 0; at < data.length; at += 4) {
      const colour = (data[at] << 16) | (data[at + 1] << 8) | data[at + 2];
      const across = () => Math.round((100 * (((at / 4) % width) - middle)) / screen.width);
      if (colour === 0xff3d81) lit.add(across());
      if (colour === 0x35e0c8) glowing.add(across());
    }
    return { lit: [...lit].sort((a, b) => a - b), glows: glowing.size > 50 };
  }
}

/**
 * For a file of tests on one desk. `open` runs `glovebox view --scene` and shows it in a browser, and `close` ends those,
 * the home and the site.
 */
export function deskFixture(home, site) {
  let view, browser;
  return {
    async open(args = []) {
      [view, browser] = await Promise.all([startView(home.env, [...args, "--scene"]), startBrowser(home.folder)]);
      const desk = await openDesk(browser, view.url);
      await desk.ready();
      return { view, browser, desk, page: desk.page };
    },
    async close() {
      await Promise.all([browser?.close(), view?.stop(), home.close()]);
      site.close();
    },
  };
}

/** Opens a link to the desk. `received` has each message of its socket, and `fetched` each path. */
export async function openDesk(browser, url) {
  const page = await browser.context.newPage();
  const [received, fetched] = [[], []];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) =>
      received.push(JSON.parse(payload.subarray(8, 8 + payload.readUInt32BE(0)))),
    ),
  );
  // A frame's cost goes by its pixels.
  await page.setViewportSize({ width: 900, height: 560 });
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.addInitScript(watchFrames);
  await page.goto(url);
  const frames = () => page.evaluate(() => window.drawn);
  return {
    page,
    received,
    fetched,
    frames,
    inputs: () => received.flatMap(({ inputs = [] }) => inputs),
    // The first frame compiles the shaders, in software.
    ready: () => page.locator(".desk .cable").waitFor({ timeout: 60_000 }),
    /** The frames from an action until something has been lit and all is dark again. */
    async framesOf(action) {
      await page.evaluate(() => Object.assign(window, { drawn: [], looksAtFrames: true }) && undefined);
      await action();
      const isLit = ({ lit, glows }) => lit.length > 0 || glows;
      const all = await eventually(async () => {
        const so = await frames();
        return so.some(isLit) && !isLit(so.at(-1)) && so;
      }, "something lights up and goes out");
      await page.evaluate(() => Object.assign(window, { looksAtFrames: false }) && undefined);
      return all;
    },
  };
}
