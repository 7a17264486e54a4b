import { beforeAll, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { named, useBrowser } from "../grounding/setup.ts";
import { eventually, ROOT } from "../support/glovebox.ts";
import { setSecret } from "../support/secrets.ts";

const { home, site, ok, fails, show, parse } = useBrowser();
const VALUE = "tr0ub4dor & Č";
const field = (label, more = "") => `<label>${label} <input ${more} oninput="report('${label}', value)"></label>`;
const last = (name, value) => eventually(() => site.all(name).at(-1) === value, `${name} holds its value`);
const here = ["--for", site.origin];

beforeAll(() => setSecret(home, "pw", VALUE, ...here));

test("a secret is typed in its place, and verified without being shown", async () => {
  await show(field("Password", "type=password") + field("Token"));
  for (const label of ["Password", "Token"]) {
    const result = await ok("fill", { label, secret: "pw" });
    expect([result.verified, result.value]).toEqual([true, undefined]);
    await last(label, VALUE);
  }
  expect(named(await parse(), "Token").value).toBe("[secret:pw]");
  await ok("fill", { label: "Token", value: "plain" });
  expect(named(await parse(), "Token").value).toBe("plain");
});

test("it is the field's own frame that must be in the place", async () => {
  site.routes["/inner"] = field("Inner");
  site.routes["/boxed"] = field("Boxed");
  await show(`<iframe src="${site.otherOrigin}/inner"></iframe><iframe sandbox="allow-scripts" src="/boxed"></iframe>`);
  expect(await fails("fill", { label: "Inner", secret: "pw" })).toMatchObject({
    code: "refused",
    error: expect.stringContaining(site.otherOrigin),
  });
  expect((await fails("fill", { label: "Boxed", secret: "pw" })).error).toContain("no origin");
  // Each browser has its own name for the address bar.
  const toolbar = async () =>
    (await ok("parse_screen", { image: false })).elements.filter((one) => one.source === "atspi");
  const { label } = await eventually(async () => (await toolbar()).find(({ type }) => type === "input"));
  expect((await fails("fill", { label, secret: "pw" })).cause).toBe("place");
  expect((await fails("fill", { label: "Inner", secret: "other" })).code).toBe("refused");
  expect((await fails("fill", { label: "Inner", secret: "pw", value: "x" })).code).toBe("usage");
  expect((await parse()).filter(({ value }) => value)).toEqual([]);

  site.routes["/outer"] = `<iframe src="${site.origin}/inner"></iframe>`;
  await ok("browser", { action: "navigate", url: `${site.otherOrigin}/outer` });
  await ok("fill", { label: "Inner", secret: "pw" });
  await last("Inner", VALUE);
});

test("typing stops where the focus moves", async () => {
  await show(`<label>Password <input oninput="value.length === 3 && chat.focus()"></label>${field("Chat", "id=chat")}`);
  expect(await fails("fill", { label: "Password", secret: "pw" })).toMatchObject({ code: "refused", cause: "focus" });
  const elements = await parse();
  expect([named(elements, "Password").value, named(elements, "Chat").value ?? ""]).toEqual(["[secret:pw]", ""]);
});

test("a script is refused in a document that got a secret, and in one that could reach it", async () => {
  site.routes["/second"] = "<p>Second";
  await show(`${field("Password", "type=password")}<button onclick="window.open('/second')">Open</button>`);
  await ok("fill", { label: "Password", secret: "pw" });
  expect((await fails("browser", { action: "eval", js: "1" })).code).toBe("refused");
  await ok("click_element", { text: "Open" });
  await ok("wait_for_text", { text: "Second" });
  expect((await fails("browser", { action: "eval", js: "opener.document.title" })).code).toBe("refused");
  await ok("browser", { action: "close_tab" });
  await ok("browser", { action: "reload" });
  expect((await ok("browser", { action: "eval", js: "1" })).result).toBe(1);
});

test("a one-time code is current, and may spread over boxes", async () => {
  await setSecret(home, "code", "gezd gnbv gy3t qojq gezd gnbv gy3t qojq", "--totp", ...here);
  const codeAt = (step) => {
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(step));
    const mac = createHmac("sha1", "12345678901234567890").update(counter).digest();
    return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
  };
  const boxes = [1, 2, 3, 4, 5, 6].map((at) => `<input maxlength=1 size=1 aria-label="Digit ${at}">`).join("");
  await show(`<form oninput="event.target.nextElementSibling?.focus();
    report('code', [...elements].map((box) => box.value).join(''))">${boxes}</form>`);
  const from = Math.floor(Date.now() / 30_000);
  expect((await ok("fill", { label: "Digit 1", secret: "code" })).verified).toBe(true);
  const code = await eventually(() => site.all("code").find(({ length }) => length === 6));
  expect([codeAt(from), codeAt(Math.floor(Date.now() / 30_000))]).toContain(code);
  expect((await parse()).map(({ value }) => value)).toEqual(Array(6).fill("[secret:code]"));
});

test("a password manager is asked each time, and only in the secret's place", async () => {
  const [entry, asked] = ["entry", "asked"].map((name) => join(home.folder, name));
  const command = `sh -c 'touch "$1"; cat "$0"' ${entry} ${asked}`;
  await setSecret(home, "managed", "", "--command", command, ...here);
  site.routes["/login"] = field("Password", "type=password");
  await ok("browser", { action: "navigate", url: `${site.otherOrigin}/login` });
  await fails("fill", { label: "Password", secret: "managed" });
  expect(existsSync(asked)).toBe(false);
  await ok("browser", { action: "navigate", url: `${site.origin}/login` });
  expect((await fails("fill", { label: "Password", secret: "managed" })).error).toContain("exited with 1");
  for (const value of ["first-value-1", "second-value-2"]) {
    writeFileSync(entry, `${value}\nuser: ana\n`);
    await ok("fill", { label: "Password", secret: "managed" });
    await last("Password", value);
  }
});

test("a secret that is a common word leaves the labels that hold it usable", async () => {
  const { stderr } = await setSecret(home, "weak", "button", ...here);
  expect(stderr).toContain("looks like a word");
  await show(`${field("Password", "type=password")}<p>Buttons<div style="height: 3000px"></div>
    <button onclick="report('clicked')">The red button</button>`);
  await ok("fill", { label: "Password", secret: "weak" });
  expect(named(await parse(), "Buttons").type).toBe("text");
  await ok("click_element", { text: "The red [secret:weak]" });
  await site.take("clicked");
  expect(named(await parse(), "The red [secret:weak]").type).toBe("button");
});

test("an app's secret is typed in that app alone", async () => {
  await setSecret(home, "vault", "vault-key-42", "--for", "app:python3");
  await show(field("Token"));
  expect((await fails("fill", { label: "Token", secret: "vault" })).cause).toBe("place");
  const app = await ok("launch_app", { command: `/usr/bin/python3 "${ROOT}/test/apps/form.py" gtk3`, instance: 2 });
  expect((await fails("fill", { label: "Name:", secret: "pw" })).error).toContain("app:python3");
  expect((await ok("fill", { label: "Name:", secret: "vault" })).verified).toBe(true);
  const { raw } = await ok("click_element", { text: "Save", observe: "parse" });
  expect([raw.includes("[secret:vault]"), raw.includes("key-42")]).toEqual([true, false]);
  const events = join(app.files_dir, "events.jsonl");
  await eventually(() => existsSync(events) && readFileSync(events, "utf8").includes("vault-key-42"));
});
