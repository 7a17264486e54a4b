// Captures pages of real sites, which come from npm and are served on loopback.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findProgram } from "../../src/base/system/programs.ts";
import { domTruth } from "./dom-truth.ts";
import { isCaptured, pictureOf, SIZE, saveScreen, TOOLS } from "./screens.ts";

const SITES = join(TOOLS, "vision-sites-1");
const MODULES = join(SITES, "node_modules");
const PACKAGES = [
  "puppeteer-core@26.3.0",
  "admin-lte@3.2.0",
  "tiddlywiki@5.4.1",
  "startbootstrap-sb-admin-2@4.1.4",
  "@fontsource/source-sans-pro@5.3.0",
  "@fontsource/nunito@5.3.1",
];
/** Where AdminLTE's pages expect their libraries. Charts are left out: text on a canvas is not in the DOM. */
const PLUGINS: Record<string, string> = {
  "fontawesome-free": "@fortawesome/fontawesome-free",
  "icheck-bootstrap": "icheck-bootstrap",
  jquery: "jquery/dist",
  bootstrap: "bootstrap/dist",
};
const FONTS = { "Source Sans Pro": "source-sans-pro", Nunito: "nunito" };

const PAGES: [name: string, path: string, heldOut?: boolean][] = [
  ["lte-dashboard", "admin-lte/index2.html"],
  ["lte-mailbox", "admin-lte/pages/mailbox/mailbox.html"],
  ["lte-mail", "admin-lte/pages/mailbox/read-mail.html"],
  ["lte-form", "admin-lte/pages/forms/general.html"],
  ["lte-tables", "admin-lte/pages/tables/simple.html"],
  ["lte-projects", "admin-lte/pages/examples/projects.html"],
  ["lte-widgets", "admin-lte/pages/widgets.html"],
  ["lte-buttons", "admin-lte/pages/UI/buttons.html"],
  ["wiki-filters", "wiki/index.html#:[[Introduction to filter notation]]"],
  ["wiki-panel", "wiki/index.html#:[[$:/ControlPanel]]"],
  ["lte-profile", "admin-lte/pages/examples/profile.html", true],
  ["lte-kanban", "admin-lte/pages/kanban.html", true],
  ["lte-project-edit", "admin-lte/pages/examples/project-edit.html", true],
  ["wiki-tagging", "wiki/index.html#:[[Tagging]]", true],
  ["sb-cards", "startbootstrap-sb-admin-2/cards.html", true],
  ["sb-table", "startbootstrap-sb-admin-2/tables.html", true],
];

function installSites(): void {
  if (existsSync(join(MODULES, "wiki/index.html"))) return;
  mkdirSync(SITES, { recursive: true });
  writeFileSync(join(SITES, "package.json"), "{}");
  execFileSync("bun", ["add", "--ignore-scripts", ...PACKAGES], { cwd: SITES });
  const render = ["--output", "wiki", "--render", "$:/core/save/all", "index.html", "text/plain"];
  execFileSync("bun", ["tiddlywiki/tiddlywiki.js", "tiddlywiki/editions/tw5.com", ...render], { cwd: MODULES });
}

async function serveFile(request: Request): Promise<Response> {
  const path = new URL(request.url).pathname.replace(
    /^\/admin-lte\/plugins\/([^/]+)/,
    (whole, name) => `/${PLUGINS[name] ?? whole}`,
  );
  const file = Bun.file(join(MODULES, path));
  return (await file.exists()) && !path.includes("demo.js") ? new Response(file) : new Response(null, { status: 404 });
}

/** The pages' own fonts, which they would fetch from the internet. */
const fontFaces = Object.entries(FONTS).flatMap(([family, name]) =>
  [300, 400, 700].map((weight) => {
    const url = `/@fontsource/${name}/files/${name}-latin-${weight}-normal.woff2`;
    return `@font-face { font-family: "${family}"; font-weight: ${weight}; src: url(${url}) }`;
  }),
);

export async function captureWeb(env: NodeJS.ProcessEnv): Promise<void> {
  const wanted = PAGES.filter(([name]) => !isCaptured(name));
  if (!wanted.length) return;
  installSites();
  const { default: puppeteer } = await import(createRequire(`${SITES}/`).resolve("puppeteer-core"));
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: serveFile });
  await using browser = await puppeteer.launch({
    executablePath: findProgram("chromium"),
    headless: false,
    pipe: true,
    env,
    defaultViewport: SIZE,
    args: [
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ],
  });
  for (const [name, path, heldOut = false] of wanted) {
    const page = await browser.newPage();
    await page.goto(new URL(path, server.url).href);
    await page.addStyleTag({ content: `${fontFaces.join("")} .preloader { display: none !important }` });
    await page.waitForNetworkIdle({ idleTime: 1000 });
    await page.screenshot({ path: pictureOf(name) });
    const truth = await page.evaluate(domTruth);
    await page.$$eval("input:is([type=search], [type=text])", (fields: HTMLElement[]) => {
      fields.find((field) => field.checkVisibility())?.focus();
    });
    await page.keyboard.type("q3");
    await page.screenshot({ path: pictureOf(name, "changed") });
    saveScreen({ name, kind: "web", heldOut, ...truth });
    await page.close();
  }
}
