import { afterAll, expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { setSecret } from "../support/secrets.ts";

const home = makeHome();
const store = join(home.env.GLOVEBOX_HOME, "secrets.json");
const stored = (name) => JSON.parse(readFileSync(store, "utf8")).secrets.find((one) => one.name === name);
const FOR = ["--for", "https://app.example.com"];
const set = (input, ...args) => run([BINARY, "secret", "set", ...args], home.env, { input });
afterAll(() => home.close());

test("a secret is set, listed without its value, and removed", async () => {
  const { stderr } = await setSecret(home, "shop", "tr0ub4dor&3", "--for", "https://app.example.com,app:keepassxc");
  expect(stderr).toContain("GLOVEBOX_ISOLATION=sandbox");
  expect(statSync(store).mode & 0o777).toBe(0o600);
  const places = ["https://app.example.com", "app:keepassxc"];
  expect((await home.cli(["secret", "list"])).stdout).toBe(`shop  ${places}\n`);
  expect((await (await home.serve()).ok("status")).secrets).toEqual([{ name: "shop", places }]);
  expect((await home.cli(["secret", "remove", "shop"])).code).toBe(0);
  expect((await home.cli(["secret", "remove", "shop"])).code).toBe(3);
  expect(readFileSync(store, "utf8")).not.toContain("tr0ub4dor");
});

test("a prompt does not show what is typed", async () => {
  let shown = "";
  const terminal = { data: (_, bytes) => (shown += Buffer.from(bytes)) };
  const child = Bun.spawn([BINARY, "secret", "set", "typed", ...FOR], { env: home.env, terminal });
  await eventually(() => shown.includes("The value of typed"));
  child.terminal.write("pass wörd 1\r");
  expect(await child.exited).toBe(0);
  expect(stored("typed").value).toBe("pass wörd 1");
  expect(shown).not.toContain("wörd");
});

test("a file as Windows saves it gives the same value", async () => {
  await set(Buffer.from("\ufeff geslo č1 \r\n", "utf16le"), "saved", ...FOR);
  expect(stored("saved").value).toBe(" geslo č1 ");
});

test("secrets that are set at once are all kept", async () => {
  const names = ["a", "b", "c", "d"];
  await Promise.all(names.map((name) => setSecret(home, name, `value-of-${name}`, ...FOR)));
  expect(names.map((name) => stored(name).value)).toEqual(names.map((name) => `value-of-${name}`));
});

test.each([
  ["", ["x", ...FOR], "is empty"],
  ["hunter2\nhunter3\n", ["x", ...FOR], "line break"],
  ["hunter2".repeat(200), ["x", ...FOR], "too long"],
  [`hunter2${"\\".repeat(40)}`, ["x", ...FOR], "in a row"],
  ["hunter2!", ["x", "--totp", ...FOR], "no seed"],
  ["hunter2", ["x"], "needs 1 to 50 places"],
  ["hunter2", ["../x", ...FOR], "is no name"],
])("bad input is refused, and not quoted: %#", async (input, args, error) => {
  const { code, stderr } = await set(input, ...args);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(error) });
  expect(stderr).not.toContain("hunter2");
});

test("empty lines after a value are dropped, and a space at its end is kept with a warning", async () => {
  const { stderr } = await set("tr0ub4dor&3 \r\n\r\n", "spaced", ...FOR);
  expect(stderr).toContain("ends with a space");
  expect(JSON.parse(readFileSync(store, "utf8")).secrets.at(-1).value).toBe("tr0ub4dor&3 ");
});

test("a damaged store is left alone, and not quoted", async () => {
  const damaged = '{"version":1,"secrets":[{"value":hunter2}]}';
  writeFileSync(store, damaged);
  const { code, stderr } = await set("tr0ub4dor&3", "x", ...FOR);
  expect([code, stderr.includes("is damaged"), stderr.includes("hunter2")]).toEqual([2, true, false]);
  expect(readFileSync(store, "utf8")).toBe(damaged);
  expect(await (await home.serve()).ok("status")).toMatchObject({ secrets: null, warnings: [expect.any(String)] });
});
