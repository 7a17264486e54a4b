// Reading takes no turn at the input, so it can meet another client's reload.
import { beforeAll, expect, test } from "bun:test";
import { eventually } from "../support/glovebox.ts";
import { labels, useBrowser } from "./setup.ts";

const { home, site, ok } = useBrowser({ GLOVEBOX_VISION: "basic" });
const LOADING = "The page is still loading.";
// A browser waits for the first kilobyte before it parses any.
const [HEAD, REST] = [
  `<!doctype html><title>Held</title><!--${" ".repeat(2000)}--><button>Early</button>`,
  "<button>Late</button>",
];
const HTML = { headers: { "content-type": "text/html; charset=utf-8" } };

let other;
beforeAll(async () => {
  other = await home.serve();
});

const parse = (source) => ok("parse_screen", { image: false, source });
const reload = () => other.ok("browser", { action: "reload", instance: 2 });

const inTwoParts = (released) =>
  new Response(async function* () {
    yield HEAD;
    yield await released.then(() => REST);
  }, HTML);

async function showWhole() {
  site.routes["/held"] = () => new Response(HEAD + REST, HTML);
  await ok("browser", { action: "navigate", url: `${site.origin}/held` });
}

/** Has the other client reload, and runs `look` while the server holds back what `respond` waits with. */
async function duringReload(respond, look) {
  await showWhole();
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  site.routes["/held"] = () => {
    asked.resolve();
    return respond(released.promise);
  };
  const reloaded = reload();
  await asked.promise;
  await look().finally(released.resolve);
  await reloaded;
  const { elements, warnings, unknown } = await parse("a11y");
  expect([labels(elements).includes("Late"), warnings, unknown]).toEqual([true, undefined, undefined]);
}

async function expectLoading(source) {
  const { unknown, warnings } = await parse(source);
  expect([source, unknown, warnings]).toEqual([source, true, expect.arrayContaining([LOADING])]);
}

test("a parse says that the page is loading while its response is held", () =>
  duringReload(
    (released) => released.then(() => new Response(HEAD + REST, HTML)),
    () => Promise.all(["a11y", "vision"].map(expectLoading)),
  ));

test("a parse says that the page is loading while the rest of its body is held", () =>
  duringReload(inTwoParts, async () => {
    await eventually(async () => {
      const listed = labels((await parse("a11y")).elements);
      return listed.includes("Early") && !listed.includes("Late");
    });
    for (const source of ["a11y", "auto", "vision"]) await expectLoading(source);
  }));

test("among many reloads, each parse has the whole page or says that it is loading", async () => {
  await showWhole();
  const reloading = async () => {
    // Short pauses in the body let a load end just after its first half was read.
    for (let pauseMs = 0; pauseMs < 120; pauseMs += 20) {
      site.routes["/held"] = () => inTwoParts(Bun.sleep(pauseMs));
      await reload();
    }
  };
  const done = reloading();
  const silent = [];
  while (Bun.peek.status(done) === "pending") {
    const { elements, unknown, warnings = [], raw } = await parse("a11y");
    if (!labels(elements).includes("Late") && !(unknown && warnings.includes(LOADING))) silent.push(raw.slice(-400));
  }
  await done;
  expect(silent).toEqual([]);
});
