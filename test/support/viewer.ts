import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { BINARY, PATH } from "./glovebox.ts";

/** Runs `glovebox view` until `stop`. */
export async function startView(env, args = [], command = [BINARY]) {
  const child = spawn(command[0], [...command.slice(1), "view", ...args], { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (typeof url !== "string") throw new Error(`glovebox view exited with ${url}`);
  return {
    url,
    pid: child.pid,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

/** The person's own browser. `errors` collects what its pages throw, and what their policy blocks. */
export async function startBrowser(folder) {
  const browser = await chromium.launch({
    executablePath: join(import.meta.dirname, "bin/chromium"),
    env: { PATH, HOME: folder, LANG: "C.UTF-8" },
  });
  const context = await browser.newContext({ viewport: { width: 1400, height: 800 } });
  context.setDefaultTimeout(20_000);
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().message));
  context.on("console", (message) => /Content Security/.test(message.text()) && errors.push(message.text()));
  return {
    context,
    errors,
    async open(url) {
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },
    close: () => browser.close(),
  };
}

/** The colour that the page's large screen has at a point of the instance. */
export const colourAt = (page, point) =>
  page.evaluate(([x, y]) => {
    const canvas = document.querySelector("#pixels canvas");
    return canvas && [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3).join();
  }, point);

/** A page's socket, without the page. */
export async function openSocket(url) {
  const { origin, host, pathname } = new URL(url);
  const socket = new WebSocket(`ws://${host}${pathname}socket`, { headers: { origin } });
  socket.binaryType = "nodebuffer";
  const messages = [];
  socket.onmessage = ({ data }) => {
    const end = 8 + data.readUInt32BE(0);
    messages.push(Object.defineProperty(JSON.parse(data.subarray(8, end)), "bytes", { value: data.subarray(end) }));
  };
  await once(socket, "open");
  return {
    messages,
    send: (message) => socket.send(typeof message === "string" ? message : JSON.stringify(message)),
    close: () => socket.close(),
  };
}

/** Where a point of the instance's screen lies in the page. */
export async function placeOf(page, [x, y]) {
  const { left, top, scale } = await page.locator("#pixels canvas").evaluate((canvas) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    return { left, top, scale: width / canvas.width };
  });
  return [left + (x + 0.5) * scale, top + (y + 0.5) * scale];
}

export const stateIs = (page, text) => page.locator("#state", { hasText: text }).waitFor();

export async function takeControl(page) {
  await page.getByRole("button", { name: "Take control" }).click();
  await stateIs(page, "You have control");
}

export async function giveBack(page) {
  await page.getByRole("button", { name: "Give back" }).click();
  await stateIs(page, "Watching");
}
