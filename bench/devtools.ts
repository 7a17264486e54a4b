// What it costs to find six planted bugs, with glovebox and with its peers: bun run bench devtools
// DEVTOOLS_VERBOSE prints the calls and replies. Each contender takes the shortest way that its tools offer, and its replies must hold the bug's cause.
import { countTokens } from "gpt-tokenizer";
import { serveBuggyShop } from "../test/support/buggy-shop.ts";
import { check, chosen, printTable, sum } from "./measure.ts";
import { CONTENDERS, PACKAGES } from "./peers/contenders.ts";
import { openStage } from "./peers/stage.ts";

/** What the replies must hold. */
const BUGS = {
  exception: { title: "An exception, and its line", shows: [/reading 'push'/, /shop\.js:3\b/] },
  rejected: { title: "A 422, and its reason", shows: [/422/, /email is required/] },
  cors: { title: "A CORS failure", shows: [/CORS/, /api\/rates/] },
  overflow: { title: "An overflow at 375 px", shows: [/promo/] },
  slow: { title: "A slow request", shows: [/api\/stock\D+(200,"bytes":\d+,"ms":)?\d{4}/] },
  label: { title: "A field with no label", shows: [/coupon/] },
};

/** Where a peer has no tool for a job, it gets the short script that an agent would write. */
const SCRIPTS = {
  overflow: `() => [...document.querySelectorAll("body *")].filter((e) => e.getBoundingClientRect().right > document.documentElement.clientWidth).map((e) => e.cloneNode().outerHTML)`,
  slow: `() => performance.getEntriesByType("resource").filter((e) => e.duration > 1000).map((e) => [e.name, Math.round(e.duration)])`,
  label: `() => [...document.querySelectorAll("input, select, textarea")].filter((e) => !e.labels.length && !e.ariaLabel).map((e) => e.outerHTML)`,
};

const withFlags = (contender, change) => ({ ...contender, server: (folder) => change(contender.server(folder)) });

/** `open` loads the page, and is not counted. Nor is the list of elements from which a peer's click takes its handle. */
const PLAYERS = {
  glovebox: {
    contender: withFlags(CONTENDERS.glovebox, (server) => ({ ...server, env: { GLOVEBOX_TOOLS: "desktop,devtools" } })),
    async open(call, url) {
      await call("browser", { action: "navigate", url });
      await call("browser_emulate", { reset: true });
      await call("wait_for_text", { text: "All in stock" });
      return call("parse_screen", { image: false, compact: true });
    },
    ways(call) {
      const click = (text) => call("click_element", { text, observe: "diff" });
      return {
        exception: () => click("Add to cart"),
        rejected: async () =>
          call("browser_network", {
            id: Number(/request (\d+)/.exec(await click("Place order"))[1]),
            part: "response_body",
          }),
        cors: () => click("Show rates"),
        overflow: () => call("browser_emulate", { mobile: true }).then(() => call("browser_inspect")),
        slow: () => call("browser_network"),
        label: () => call("browser_audit", { only: "accessibility" }),
      };
    },
  },
  playwright: {
    // With its usual wait after an action, without which a reply may leave before the errors come.
    contender: withFlags(CONTENDERS.playwright, ({ argv }) => ({
      argv: argv.toSpliced(argv.indexOf("--timeout-settle"), 2),
    })),
    async open(call, url) {
      await call("browser_navigate", { url });
      await call("browser_resize", { width: 1440, height: 800 });
      await call("browser_wait_for", { text: "All in stock" });
      return call("browser_snapshot");
    },
    ways(call, listed) {
      const click = (label) =>
        call("browser_click", { target: new RegExp(`"${label}".* \\[ref=(\\w+)`).exec(listed)[1] });
      const errors = () => call("browser_console_messages", { level: "error" });
      const index = async (filter) =>
        Number(/(\d+)\. \[/.exec(await call("browser_network_requests", { static: false, filter }))[1]);
      return {
        exception: () => click("Add to cart").then(errors),
        async rejected() {
          await click("Place order");
          await call("browser_network_request", { index: await index("orders"), part: "response-body" });
        },
        cors: () => click("Show rates").then(errors),
        async overflow() {
          await call("browser_resize", { width: 375, height: 667 });
          await call("browser_evaluate", { function: SCRIPTS.overflow });
        },
        slow: () => call("browser_evaluate", { function: SCRIPTS.slow }),
        label: () => call("browser_evaluate", { function: SCRIPTS.label }),
      };
    },
  },
  "chrome-devtools": {
    contender: CONTENDERS["chrome-devtools"],
    common: { pageId: 1 },
    async open(call, url) {
      await call("emulate");
      await call("navigate_page", { url });
      await call("wait_for", { text: ["All in stock"] });
      return call("take_snapshot");
    },
    ways(call, listed) {
      const click = (label) => call("click", { uid: new RegExp(`uid=(\\S+) \\w+ "${label}"`).exec(listed)[1] });
      const errors = (more) => call("list_console_messages", { types: ["error"], ...more });
      return {
        exception: () => click("Add to cart").then(() => errors({ includeStackTraces: true })),
        async rejected() {
          await click("Place order");
          const requests = await call("list_network_requests", { resourceTypes: ["fetch"] });
          await call("get_network_request", { reqid: Number(/reqid=(\d+) POST/.exec(requests)[1]) });
        },
        cors: () => click("Show rates").then(() => errors()),
        async overflow() {
          await call("emulate", { viewport: "375x667x1,mobile,touch" });
          await call("evaluate_script", { function: SCRIPTS.overflow });
        },
        slow: () => call("evaluate_script", { function: SCRIPTS.slow }),
        label: () => call("evaluate_script", { function: SCRIPTS.label }),
      };
    },
  },
};

/** The calls and tokens of each bug, and the tokens of the tool list. */
async function play({ contender, common, open, ways }, url) {
  const stage = await openStage(contender);
  try {
    const client = await stage.connect();
    let exchanges = [];
    const call = async (name, given = {}) => {
      const args = { ...common, ...given };
      const { content, isError } = await client.callTool({ name, arguments: args });
      const reply = content.map((item) => item.text ?? "").join("");
      check(!isError, `${name} succeeds: ${reply}`);
      exchanges.push({ sent: name + JSON.stringify(args), reply });
      return reply;
    };
    const figures = {};
    for (const [name, { shows }] of Object.entries(BUGS)) {
      const listed = await open(call, url);
      exchanges = [];
      await ways(call, listed)[name]();
      const replies = exchanges.map(({ reply }) => reply).join("\n");
      if (process.env.DEVTOOLS_VERBOSE) console.log(exchanges);
      for (const sign of shows) check(sign.test(replies), `${sign} is in ${replies}`);
      figures[name] = {
        calls: exchanges.length,
        tokens: sum(exchanges.map(({ sent, reply }) => countTokens(sent) + countTokens(reply))),
      };
    }
    return { figures, list: countTokens(JSON.stringify((await client.listTools()).tools)) };
  } finally {
    await stage.close();
  }
}

export async function run() {
  const shop = serveBuggyShop();
  const names = chosen("PEERS_CONTENDERS", PLAYERS);
  const results = [];
  try {
    for (const name of names) results.push(await play(PLAYERS[name], shop.origin));
  } finally {
    shop.close();
  }
  const cell = (...all) => `${sum(all.map(({ calls }) => calls))} / ${sum(all.map(({ tokens }) => tokens))}`;
  printTable([
    ["Calls / tokens", ...names],
    ...Object.entries(BUGS).map(([bug, { title }]) => [title, ...results.map(({ figures }) => cell(figures[bug]))]),
    ["All six", ...results.map(({ figures }) => cell(...Object.values(figures)))],
    ["The tool list, in tokens", ...results.map(({ list }) => String(list))],
  ]);
  console.log(`\nPeers: ${PACKAGES.slice(0, 2).join(", ")}.`);
}

if (import.meta.main) await run();
