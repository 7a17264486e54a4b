// A person's pastes and keys, arriving all at once, in each kind of app. What the app saved or sent is the witness.
import { afterAll, afterEach, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FIREFOX } from "../support/firefox.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";
import { openSocket, startView } from "../support/viewer.ts";

const [CONTROL, TAB, RETURN] = [0xffe3, 0xff09, 0xff0d];
const home = makeHome({ GLOVEBOX_VISION: "none", GLOVEBOX_TOOLS: "desktop,workspace" });
const site = serveSite({
  "/framed": () =>
    new Response(`<iframe src="${site.otherOrigin}/sign-in.html" width=600 height=400></iframe>`, {
      headers: { "content-type": "text/html" },
    }),
});
let agent, view;

beforeAll(async () => {
  [agent, view] = await Promise.all([home.serve(), startView(home.env)]);
});
afterEach(() => home.cli(["stop", "--all"]), 60_000);
afterAll(async () => {
  await Promise.all([view?.stop(), home.close()]);
  site.close();
}, 60_000);

const paste = (text) => ({ kind: "paste", text, chord: [CONTROL, 0x76] });
const key = (...chord) => ({ kind: "keys", chords: [chord] });

/** Sends the messages without a pause, and returns all that has come back by the time of the last one's reply. */
async function send(...all) {
  const socket = await openSocket(view.url);
  const [{ run }] = await eventually(() => socket.messages.findLast(({ instances }) => instances?.length)?.instances);
  for (const one of all) socket.send({ ...one, run, ...(one === all.at(-1) && { id: 1 }) });
  await eventually(() => socket.messages.some(({ id }) => id === 1), "the last reply", 60_000).finally(socket.close);
  return socket.messages;
}

/** Takes control, does all that, and gives it back. Returns the errors. */
async function burst(...gestures) {
  await agent.ok("clipboard", { action: "set", text: "the agent's" });
  const input = gestures.map((gesture) => ({ type: "gesture", gesture }));
  return (await send({ type: "takeControl" }, ...input, { type: "giveBack" })).flatMap(({ error }) => error ?? []);
}

test.each([
  ["GTK", "mousepad", false],
  ["Qt", "featherpad", false],
  ["Wayland", "mousepad", true],
])("%s takes each text before the key that follows it", async (kind, app, wayland) => {
  const file = join(home.folder, `${kind}.txt`);
  writeFileSync(file, "");
  await agent.ok("launch_app", { command: `${app} ${file}`, wayland, size: "800x600" });
  await agent.ok("wait_for_stable");
  expect(await burst(paste("ana"), key(RETURN), paste("pässword"), key(0x21), key(CONTROL, 0x73))).toEqual([]);
  expect((await eventually(() => readFileSync(file, "utf8"))).trim()).toBe("ana\npässword!");
  expect((await agent.ok("clipboard")).text).toBe("the agent's");
});

async function signIn(command, busy) {
  site.clear();
  await agent.ok("launch_app", { command, size: "900x640" });
  await agent.ok("click_element", { text: "User", timeout_ms: 30_000 });
  await agent.ok("browser", { action: "eval", js: `(frames[0] ?? window).postMessage(${busy}, "*")` });
  await site.take("busy");
}

test.each([
  ["Firefox", FIREFOX, "sign-in.html"],
  ["another site's frame in Chromium", "chromium", "framed"],
])("a busy page in %s gets each text in its field", async (_, browser, path) => {
  await signIn(`${browser} ${site.origin}/${path}`, 700);
  expect(await burst(paste("ana"), key(TAB), paste("pässword"), key(RETURN))).toEqual([]);
  expect(await site.take("sent")).toEqual(["ana", "pässword"]);
});

test("a page that stays frozen gets neither the later input nor the agent's clipboard", async () => {
  await signIn(`chromium ${site.origin}/sign-in.html`, 0);
  const js = `onkeydown = ({ key }) => { if (key === "v") for (const end = Date.now() + 14_000; Date.now() < end; ); };
    onkeyup = ({ key }) => key === "v" && report("woke", [user.value, secret.value]); true`;
  await agent.ok("browser", { action: "eval", js });
  const errors = await burst(paste("ana"), key(TAB), paste("pässword"), key(RETURN));
  expect(errors).toEqual(Array(4).fill(expect.stringContaining("frozen")));
  expect(await site.take("woke")).toEqual(["", ""]);
});

test("a file whose name and content hold a secret is listed and downloaded as it is", async () => {
  const value = "Xk29-granted-value";
  await setSecret(home, "shop", value, "--for", site.origin);
  await signIn(`chromium ${site.origin}/sign-in.html`, 0);
  await agent.ok("fill", { label: "Password", secret: "shop" });
  await agent.ok("write_file", { path: `${value}.txt`, content: value });
  expect((await agent.ok("list_files")).raw).not.toContain(value);
  expect((await send({ type: "listFiles" })).find(({ id }) => id).value.files[0].name).toBe(`${value}.txt`);
  const socket = await openSocket(view.url);
  const [{ run }] = (await eventually(() => socket.messages[0])).instances;
  socket.send({ type: "download", run, id: 1, name: `${value}.txt` });
  const { path } = (await eventually(() => socket.messages.find(({ id }) => id))).value;
  expect(await (await fetch(new URL(path, view.url))).text()).toBe(value);
  socket.close();
});
