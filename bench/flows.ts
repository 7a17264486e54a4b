// One job in Django's admin: as a replayed flow, as a hand-written batch, and as a Playwright script: bun run bench flows
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { makeHome, PATH, ROOT } from "../test/support/glovebox.ts";
import { startApp } from "../test/trials/web-apps/start.ts";
import { check, inTurn, numberFrom, printTable, timed } from "./measure.ts";

const PASSWORD = "trial-password";

const stepsFor = (url, name) => [
  ["browser", { action: "navigate", url }],
  ["fill", { label: "Username", value: "admin" }],
  ["fill", { label: "Password", value: PASSWORD }],
  ["click_element", { text: "Log in" }],
  ["click_element", { text: "Add", within: "Customers" }],
  ["fill", { label: "Name", value: name }],
  ["fill", { label: "Email", value: "info@novak.example" }],
  ["fill", { label: "Tier", value: "Pro" }],
  ["fill", { label: "Since", value: "2026-03-31" }],
  ["click_element", { text: "Save" }],
  ["wait_for_text", { text: "was added successfully" }],
  ["click_element", { text: "Log out" }],
  ["wait_for_text", { text: "Logged out" }],
];

async function inPlaywright(page, url, name) {
  await page.goto(url);
  await page.getByLabel("Username").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByRole("row", { name: "Customers" }).getByRole("link", { name: "Add" }).click();
  await page.getByLabel("Name:").fill(name);
  await page.getByLabel("Email").fill("info@novak.example");
  await page.getByLabel("Tier").selectOption("Pro");
  await page.getByLabel("Since").fill("2026-03-31");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByText("was added successfully").waitFor();
  await page.getByRole("button", { name: "Log out" }).click();
  await page.getByRole("heading", { name: "Logged out" }).waitFor();
}

export async function run() {
  const rounds = numberFrom("FLOWS_ROUNDS", 9);
  await using open = new AsyncDisposableStack();
  const { url, folder } = open.use(await startApp("django"));
  const home = open.adopt(makeHome(), (one) => one.close());
  const [recorder, plain] = [await home.serve({ GLOVEBOX_TOOLS: "desktop,flows" }), await home.serve()];
  const { instance } = await recorder.ok("launch_app", { command: "chromium" });
  for (const [tool, args] of stepsFor(url, "Novak")) await recorder.ok(tool, args);
  await recorder.ok("save_flow", { name: "add", params: { name: "Novak" } });

  const batch = (name, on) =>
    plain.ok("batch", { instance: on, steps: stepsFor(url, name).map(([tool, args]) => ({ tool, args })) });
  const replay = (name, on) =>
    recorder.ok("run_flow", { name: "add", params: { name, password: PASSWORD }, instance: on });
  const launch = () =>
    chromium.launch({ executablePath: join(ROOT, "test/support/bin/chromium"), env: { PATH, HOME: home.folder } });
  const newPage = (browser) => browser.newPage({ viewport: { width: 1440, height: 813 } });
  const page = await newPage(open.adopt(await launch(), (browser) => browser.close()));
  let count = 0;
  const measured = (job) => async () => {
    const name = `Customer ${++count}`;
    const ms = await timed(() => job(name));
    using database = new Database(join(folder, "shop.sqlite3"), { readonly: true });
    check(
      database.query("select tier from shop_customer where name = ?").get(name)?.tier === "pro",
      `${name} was added`,
    );
    return ms;
  };
  const warm = [
    (name) => replay(name, instance),
    (name) => batch(name, instance),
    (name) => inPlaywright(page, url, name),
  ];
  const cold = [
    (name) => replay(name),
    async (name) => {
      const launched = await plain.ok("launch_app", { command: "chromium" });
      await batch(name, launched.instance);
      await plain.ok("close_instance", { instance: launched.instance });
    },
    async (name) => {
      const browser = await launch();
      await inPlaywright(await newPage(browser), url, name);
      await browser.close();
    },
  ];
  const row = async (title, jobs) => [
    title,
    ...(await inTurn(rounds, jobs.map(measured))).map((ms) => `${Math.round(ms)} ms`),
  ];
  printTable([
    [`Median of ${rounds}`, "Flow", "Batch", "Playwright, headless"],
    await row("In a running browser", warm),
    await row("With the browser's start and end", cold),
  ]);
}
