import { afterAll, beforeAll, beforeEach, describe } from "bun:test";
import { FIREFOX } from "../support/firefox.ts";
import { makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

/** The command of the browser that the page tests run on, unless a test file names one. */
let chosenBrowser = process.env.GLOVEBOX_TEST_BROWSER ?? "chromium";

/** Declares the tests of these files in this folder once more, on Firefox. */
export function describeOnFirefox(files) {
  for (const file of files) {
    describe(`${file} on Firefox`, () => {
      const usual = chosenBrowser;
      chosenBrowser = FIREFOX;
      // The query makes it another module than the one that may have run on Chromium.
      require(`./${file}.test.ts?firefox`);
      chosenBrowser = usual;
    });
  }
}

/** One server, one browser and one site for a test file. */
export function useBrowser(env = {}, browser = chosenBrowser) {
  const isFirefox = browser.startsWith(FIREFOX);
  const home = makeHome({ ...(isFirefox && { GLOVEBOX_BROWSER: browser }), ...env });
  const context = { home, site: serveSite(), browser, isFirefox };
  let pages = 0;
  beforeAll(async () => {
    context.glovebox = await context.home.serve();
    context.launched = await context.glovebox.ok("launch_app", { command: browser });
  });
  beforeEach(() => context.site.clear());
  afterAll(async () => {
    await context.home.close();
    context.site.close();
  });
  return Object.assign(context, {
    ok: (...args) => context.glovebox.ok(...args),
    fails: (...args) => context.glovebox.fails(...args),
    /** Loads a page, and returns its address. */
    async show(html) {
      const path = `/page-${++pages}`;
      context.site.routes[path] = html;
      await context.glovebox.ok("browser", { action: "navigate", url: context.site.origin + path });
      return context.site.origin + path;
    },
    /** The elements of the page, without the browser's own. */
    async parse(args = {}) {
      const { elements } = await context.glovebox.ok("parse_screen", { image: false, ...args });
      return elements.filter(({ source }) => source !== "atspi");
    },
  });
}

export function named(elements, label) {
  const found = elements.filter((element) => element.label === label);
  if (found.length !== 1)
    throw new Error(`${found.length} are labelled ${label}: ${JSON.stringify(elements.map((one) => one.label))}`);
  return found[0];
}

export const labels = (elements) => elements.map(({ label }) => label);
