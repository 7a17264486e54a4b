// Plants seeded secrets in a careless app, and searches all that leaves the instance for them: pictures by OCR.

import { afterAll, beforeAll, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import * as fc from "fast-check";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { leaks, readPicture, setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";
import { openSocket, startView } from "../support/viewer.ts";

const seed = Number(process.env.SECRETS_SEED ?? 16);
async function madeOf(letters) {
  const part = fc.noBias(fc.stringMatching(new RegExp(`^[${letters}]{2}[2-9][${letters}]{2}$`)));
  const [a, b, c] = await fc.sample(part, { seed, numRuns: 3 });
  return `${a}&${b}+${c}`;
}
// The control is shown in the same ways, and proves that a search would find what is not masked.
const [SECRET, CONTROL] = [await madeOf("a-hk"), await madeOf("mnpr-z")];

const site = serveSite({
  "/login": `<form action="/welcome"><label>User <input name="user"></label>
    <label>Token <input name="token" oninput="document.title = value"></label><button>Log in</button></form>`,
  "/welcome": `<style>body { font: 20px sans-serif }</style><canvas width=600 height=90></canvas>
    <button onclick="navigator.clipboard.writeText(token).then(() => report('copied'))">Copy</button><script>
    const { user, token } = Object.fromEntries(new URLSearchParams(location.search));
    document.title = token;
    const canvas = Object.assign(document.querySelector("canvas").getContext("2d"), { font: "24px sans-serif" });
    for (const [at, value] of [user, token].entries()) {
      canvas.fillText("Drawn " + value, 10, 30 + at * 40);
      for (const text of [value, btoa(value), encodeURIComponent(value), "words ".repeat(90) + value])
        document.body.appendChild(document.createElement("p")).textContent = "Shown " + text;
      document.body.appendChild(Object.assign(document.createElement("input"), { value, style: "font: inherit" }));
      console.log("Logged " + value);
      localStorage.visit = location.search;
      fetch("/report", { method: "POST", body: JSON.stringify({ name: "sent", value }) });
    }
    </script>`,
  "/kept": `<script>
    document.title = decodeURIComponent(localStorage.visit);
    fetch("/report", { method: "POST", body: JSON.stringify({ name: "kept", value: localStorage.visit }) });
    </script>`,
});
const home = makeHome({
  GLOVEBOX_TOOLS: "desktop,workspace,computer,devtools",
  GLOVEBOX_ISOLATION: "sandbox",
  GLOVEBOX_ALLOW: new URL(site.origin).host,
  GLOVEBOX_DEBUG: "1",
});
const LAUNCH = { command: "chromium", name: "work", size: "1000x700" };
let agent, ok;

function expectMasked(text) {
  expect(leaks(text, SECRET)).toEqual([]);
  expect(leaks(text, CONTROL)).not.toEqual([]);
}

beforeAll(async () => {
  await setSecret(home, "token", SECRET, "--for", site.origin);
  agent = await home.serve();
  ({ ok } = agent);
  await ok("launch_app", LAUNCH);
  await ok("browser", { action: "navigate", url: `${site.origin}/login` });
  await ok("fill", { label: "User", value: CONTROL });
}, 60_000);

afterAll(async () => {
  await home.close();
  site.close();
});

test("the result of the fill, and what it changed", async () => {
  await ok("fill", { label: "Token", secret: "token" });
  expectMasked((await ok("click_element", { text: "Log in", observe: "changes" })).raw);
  await eventually(() => site.all("sent").includes(SECRET), "the app gets the secret");
});

test("the console, requests, a HAR file, storage and HTML, and no picture that the browser draws", async () => {
  expectMasked((await ok("browser_console")).raw);
  expectMasked((await ok("browser_network")).raw);
  expectMasked(readFileSync((await ok("browser_network", { action: "har" })).path, "utf8"));
  expectMasked((await ok("browser_storage", { name: "visit" })).raw);
  expectMasked((await ok("browser_inspect", { selector: "body", max_html: 10_000 })).raw);
  expect((await agent.fails("screenshot", { full_page: true })).error).toContain("secret");
});

test("elements, page text, OCR, titles and errors", async () => {
  for (const source of ["auto", "a11y", "vision"])
    expectMasked((await ok("parse_screen", { source, image: false })).raw);
  expectMasked((await ok("parse_screen", { source: "vision", granularity: "word", image: false })).raw);
  expectMasked((await ok("browser", { action: "text" })).raw);
  expectMasked((await ok("browser", { action: "tabs" })).raw);
  expectMasked((await agent.fails("click_element", { text: "Shown", timeout_ms: 0 })).raw);
  expect((await ok("window_info")).active.title).toContain("[secret:token]");
});

test("screenshots", async () => {
  for (const [tool, args] of [
    ["screenshot", {}],
    ["screenshot", { region: "0,90,500,200", scale: 2 }],
    ["parse_screen", {}],
    ["computer", { action: "screenshot" }],
  ]) {
    const { image } = await ok(tool, args);
    expectMasked(await readPicture(image));
  }
});

test("screenshots where no pixels can be read", async () => {
  const { image, warnings } = await (await home.serve({ GLOVEBOX_VISION: "none" })).ok("scroll", {
    ...{ instance: 2, amount: -1, x: 800, y: 300, observe: "screenshot" },
  });
  expect(warnings).toEqual([expect.stringContaining("could not be searched")]);
  expectMasked(await readPicture(image));
});

test("a watch-only view", async () => {
  const view = await startView(home.env, ["2", "--watch-only"]);
  try {
    const socket = await openSocket(view.url);
    const take = (type) => eventually(() => socket.messages.find((message) => message.type === type));
    const { instances } = await take("instances");
    socket.send({ type: "next", run: instances[0].run });
    expectMasked(await readPicture((await take("update")).bytes));
  } finally {
    await view.stop();
  }
});

test("a video", async () => {
  const path = join(home.folder, "run.webm");
  expect(await home.cli(["video", "2", "--out", path, "--seconds", "0.3"])).toMatchObject({ code: 0 });
  expectMasked(await readPicture(await $`ffmpeg -v quiet -i ${path} -frames:v 1 -c:v png -f image2pipe -`.bytes()));
});

test("a video's last frame has what was done just before its end, however long that takes to search", async () => {
  const path = join(home.folder, "stopped.webm");
  const video = spawn(BINARY, ["video", "2", "--out", path], { env: { ...home.env, GLOVEBOX_DEBUG: "0" } });
  await once(video.stderr, "data");
  await ok("browser", { action: "eval", js: "document.querySelector('p').textContent = 'Parting words'" });
  await ok("wait_for_stable");
  video.kill("SIGINT");
  expect(await once(video, "exit")).toEqual([0, null]);
  const last = await $`ffmpeg -v quiet -i ${path} -vf reverse -frames:v 1 -c:v png -f image2pipe -`.bytes();
  expect(await readPicture(last)).toContain("Parting words");
});

test("the clipboard, commands, files and what apps print", async () => {
  await ok("click_element", { text: "Copy" });
  await site.take("copied");
  expect((await ok("clipboard")).text).toBe("[secret:token]");
  const script = "xclip -o -selection clipboard | tee token.txt; base64 token.txt; od -An -tx1 token.txt >&2";
  const { raw } = await ok("terminal_execute", { args: ["sh", "-c", `${script}; echo '${CONTROL}'`] });
  expectMasked(raw);
  expect((await ok("read_file", { path: "token.txt" })).raw).toContain("[secret:token]");
  const slowly = `head -c 9 token.txt; sleep 0.1; tail -c +10 token.txt; echo " ${CONTROL}"`;
  await ok("launch_app", { instance: 2, command: `sh -c '${slowly}; exec xterm -fa mono -fs 14 -e bash'` });
  await ok("type_text", { text: `cat token.txt; echo; echo '${CONTROL}'; echo That is' all'\n` });
  await ok("wait_for_text", { text: "That is all" });
  expectMasked((await ok("parse_screen", { image: false })).raw);
  expectMasked(await readPicture((await ok("screenshot")).image));
  expect((await ok("app_log", { lines: 500 })).raw).not.toContain(SECRET.slice(0, 9));
});

async function readKept(launch) {
  const { instance } = await ok("launch_app", launch);
  const script = `grep -rhao 'user=[^ ]*&token=[a-zA-Z0-9%]*' "$HOME" | head -3`;
  const { raw } = await ok("terminal_execute", { instance, args: ["sh", "-c", script] });
  await ok("close_instance", { instance });
  return raw;
}

test("a fork of the running instance", async () => expectMasked(await readKept({ command: "xterm", from: "2" })));

test("the files that a fork saves", async () => {
  const { instance } = await ok("launch_app", { command: "chromium", from: "2" });
  await ok("browser", { instance, action: "navigate", url: `${site.origin}/kept` });
  await site.take("kept");
  const har = await ok("browser_network", { instance, action: "har" });
  expectMasked(har.raw + readFileSync(har.path, "utf8"));
  expectMasked((await ok("browser", { instance, action: "pdf" })).raw);
  await ok("close_instance", { instance });
});

test("logs and traces", async () => {
  await (await home.serve({ GLOVEBOX_TRACE: "1" })).ok("move_mouse", { instance: 2, x: 5, y: 600 });
  await ok("close_instance", { instance: 2 });
  const logs = join(home.env.GLOVEBOX_HOME, "logs");
  const files = readdirSync(logs, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const { pictures, texts } = Object.groupBy(files, ({ name }) => (name.endsWith(".png") ? "pictures" : "texts"));
  const read = ({ parentPath, name }) => readFileSync(join(parentPath, name));
  expectMasked(texts.map(read).join("\n"));
  expectMasked(await readPicture(read(pictures[0])));
});

test("a later run of the name, and a fork of it, mask what its profile has kept", async () => {
  expectMasked(await readKept({ command: "xterm", name: "work" }));
  expectMasked(await readKept({ command: "xterm", from: "work" }));
});
