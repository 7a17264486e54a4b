// How each contender is started, and how it does each kind of work over MCP. A driver leaves out what it cannot do.
// `pattern` finds an element's handle, and `list` gives controls and text, as the others' lists do.
// In a job, `visit` and `submit` end with the cheapest look that shows the controls, or with `needsText` the text too.
import { spawn } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, ROOT } from "../../test/support/glovebox.ts";
import { npmPackages } from "../../test/support/outside.ts";
import { HEIGHT, WIDTH } from "./stage.ts";

export const PACKAGES = [
  "@playwright/mcp@0.0.86",
  "chrome-devtools-mcp@1.13.0",
  "agent-browser@0.41.2",
  "computer-use-mcp@1.8.0",
];
const installed = (path) => join(npmPackages("peers-1", PACKAGES), path);

const CHROMIUM = join(ROOT, "test/support/bin/chromium");
/** The window that glovebox's browser has: maximized, with no bar about flags. */
const WINDOW = ["--start-maximized", "--test-type", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];

const joined = (first, second) => ({ text: first.text + second.text });

const glovebox = {
  ownDisplay: true,
  server: () => ({ argv: [BINARY] }),
  driver(callAny) {
    let instance = null;
    const call = (name, args) => callAny(name, { instance, ...args });
    return {
      async open(url, size = `${WIDTH}x${HEIGHT}`) {
        ({ instance } = JSON.parse((await call("launch_app", { command: `chromium ${url}`, size })).text));
      },
      pattern: (label) => `"(?:\\+ )?(\\d+) (?!text)\\w+ ${label}(?![ -]\\w)`,
      list: () => call("parse_screen", { image: false, compact: true }),
      click: (id) => call("click_element", { id: Number(id) }),
      clickAndSee: (id) => call("click_element", { id: Number(id), observe: "changes" }),
      clickAt: ({ screen: [x, y] }) => call("click", { x, y }),
      screenshot: () => call("screenshot", { format: "png" }),
      type: (text) => call("type_text", { text }),
      // No peer reads the text in charts and pictures, which would start the vision service.
      firstList: () => call("parse_screen", { image: false, compact: true, source: "a11y" }),
      visit: (url) => call("browser", { action: "navigate", url, observe: "diff" }),
      submit(fields, button) {
        // Its lists have only what is in view.
        const click = button.handle ? { id: Number(button.handle) } : { text: button.label };
        if (fields.length === 0) return call("click_element", { ...click, observe: "diff" });
        const fills = fields.map(({ handle, value }) => ({ tool: "fill", args: { id: Number(handle), value } }));
        return call("batch", { steps: [...fills, { tool: "click_element", args: click }], observe: "diff" });
      },
    };
  },
};

const agentBrowser = {
  server(folder) {
    // The native program, which a global install links to, and not its slower Node wrapper.
    const program = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
    chmodSync(program, 0o755);
    const settings = {
      HEADED: "1",
      NO_VERSION_CHECK: "1",
      EXECUTABLE_PATH: CHROMIUM,
      ARGS: WINDOW.join(),
      SOCKET_DIR: folder,
    };
    return {
      argv: [program, "mcp", "--tools", "all"],
      env: Object.fromEntries(Object.entries(settings).map(([name, value]) => [`AGENT_BROWSER_${name}`, value])),
    };
  },
  driver(callAny) {
    const call = (name, args) => callAny(`agent_browser_${name}`, args);
    const withText = { interactive: false, compact: true };
    const run = (...commands) => call("batch", { commands, omitCommand: true });
    const batch = (...lines) => run(...lines.map((line) => line.split(" ")));
    return {
      open: (url) => call("open", { url }),
      pattern: (label) => `"${label}" \\[[^\\]]*ref=(e\\d+)`,
      list: () => call("snapshot", withText),
      click: (ref) => call("click", { selector: `@${ref}` }),
      clickAndSee: async (ref) =>
        joined(await call("click", { selector: `@${ref}` }), await call("snapshot", { ...withText, delta: true })),
      clickAt: ({ page: [x, y] }) => batch(`mouse move ${x} ${y}`, "mouse down", "mouse up"),
      screenshot: () => call("screenshot"),
      // `type` and `keyboard type` insert text, and the page gets no keydown. `press` sends keys.
      type: (text) => batch(...[...text].map((key) => `press ${key === " " ? "Space" : key}`)),
      visit: async (url) => joined(await call("open", { url }), await call("snapshot")),
      async submit(fields, button, needsText) {
        const fills = fields.map(({ handle, kind, value }) => [kind === "select" ? kind : "fill", `@${handle}`, value]);
        const done = await run(...fills, ["click", `@${button.handle}`], ["wait", "--load", "load"]);
        return joined(done, await call("snapshot", needsText ? withText : {}));
      },
    };
  },
};

const chromeDevtools = {
  server: () => ({
    argv: [
      installed(".bin/chrome-devtools-mcp"),
      ...["--isolated", "--no-usage-statistics", "--no-performance-crux", "--experimental-vision"],
      `--executable-path=${CHROMIUM}`,
      "--ignore-default-chrome-arg=--enable-automation",
      ...WINDOW.map((flag) => `--chrome-arg=${flag}`),
    ],
    env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
  }),
  driver(callAny) {
    const call = (name, args) => callAny(name, { pageId: 1, ...args });
    return {
      open: (url) => call("navigate_page", { url }),
      pattern: (label) => `uid=(\\S+) (?!StaticText|Root)\\w+ "${label}"`,
      list: () => call("take_snapshot"),
      click: (uid) => call("click", { uid }),
      // It has no diff: what changed is in a whole snapshot.
      clickAndSee: (uid) => call("click", { uid, includeSnapshot: true }),
      clickAt: ({ page: [x, y] }) => call("click_at", { x, y }),
      screenshot: () => call("take_screenshot"),
      type: (text) => call("type_text", { text }),
      visit: async (url) => joined(await call("navigate_page", { url }), await call("take_snapshot")),
      async submit(fields, { handle: uid }) {
        const elements = fields.map(({ handle, value }) => ({ uid: handle, value }));
        if (elements.length) await call("fill_form", { elements });
        return call("click", { uid, includeSnapshot: true });
      },
    };
  },
};

const playwright = {
  server(folder) {
    const config = join(folder, "playwright.json");
    const browser = { launchOptions: { executablePath: CHROMIUM, args: WINDOW }, contextOptions: { viewport: null } };
    writeFileSync(config, JSON.stringify({ browser }));
    // By default each action sleeps for 500 ms and writes a snapshot to a file. It still waits for the action's requests.
    const quick = ["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"];
    // Typing can outlast the default limit of 5 s.
    const flags = ["--config", config, "--caps", "vision", "--timeout-action", "55000", ...quick];
    return { argv: [installed(".bin/playwright-mcp"), ...flags] };
  },
  driver: (call) => ({
    open: (url) => call("browser_navigate", { url }),
    pattern: (label) => `"${label}".* \\[ref=(\\w+)`,
    list: () => call("browser_snapshot"),
    click: (target) => call("browser_click", { target }),
    // It has no diff either.
    clickAndSee: async (target) => joined(await call("browser_click", { target }), await call("browser_snapshot")),
    clickAt: ({ page: [x, y] }) => call("browser_mouse_click_xy", { x, y }),
    screenshot: () => call("browser_take_screenshot"),
    type: (text, target) => call("browser_type", { target, text, slowly: true }),
    visit: async (url) => joined(await call("browser_navigate", { url }), await call("browser_snapshot")),
    async submit(filled, { handle: target }) {
      const fields = filled.map(({ handle, kind, label, value }) => {
        return { target: handle, name: label, type: kind === "select" ? "combobox" : "textbox", value };
      });
      if (fields.length) await call("browser_fill_form", { fields });
      return joined(await call("browser_click", { target }), await call("browser_snapshot"));
    },
  }),
};

// It knows pixels only, so it can neither list an element, nor click one, nor say what changed. It starts no browser.
const computerUse = {
  server: () => ({ argv: [installed(".bin/computer-use-mcp")] }),
  driver(call, { folder, env }) {
    // Its pictures and coordinates are scaled to 1.15 megapixels.
    const scale = Math.sqrt((1.15 * 2 ** 20) / (WIDTH * HEIGHT));
    return {
      open(url) {
        const flags = [`--user-data-dir=${folder}/profile`, "--no-first-run", "--password-store=basic", ...WINDOW];
        spawn(CHROMIUM, [...flags, url], { env, stdio: "ignore" });
      },
      clickAt: ({ screen }) => call("computer", { action: "left_click", coordinate: screen.map((at) => at * scale) }),
      // It sleeps for a second first, and has no setting for that.
      screenshot: () => call("computer", { action: "get_screenshot" }),
      type: (text) => call("computer", { action: "type", text }),
    };
  },
};

/** Another build of glovebox, to see in one run whether a change has cost anything. */
const { PEERS_BASELINE } = process.env;

export const CONTENDERS = {
  glovebox,
  ...(PEERS_BASELINE && { baseline: { ...glovebox, server: () => ({ argv: [PEERS_BASELINE] }) } }),
  "agent-browser": agentBrowser,
  "chrome-devtools": chromeDevtools,
  playwright,
  "computer-use": computerUse,
};
