// Uses every tool and command for real, and collects the results by a name for each call.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeWithoutHost } from "../support/front-end.ts";
import { serveSite } from "../support/site.ts";

export const DESKTOP_TOOLSETS = "desktop,computer,workspace,view";
const OBSERVE = ["none", "screenshot", "parse", "changes"];
/** A place on the page that holds nothing. */
const BLANK = { x: 700, y: 550 };

/** Calls tools, and keeps each result in `results`, with `(image)` for a picture that came with it. */
function recorder(server, results) {
  const keep = (method) => async (label, args) => {
    const body = await server[method](label.split(" ")[0], args);
    if (label in results) throw new Error(`Two calls are named ${label}`);
    results[label] = { ...body, ...(body.image && { "(image)": true }) };
    return body;
  };
  return { ok: keep("ok"), fails: keep("fails") };
}

async function usePage({ ok, fails }, server, origin) {
  await ok("browser navigate", { action: "navigate", url: `${origin}/order` });
  const { elements } = await ok("parse_screen", {});
  await ok("parse_screen compact", { compact: true, image: false });
  await ok("parse_screen query", { query: "Name", image: false, source: "a11y", region: "0,0,800,600", offset: 0 });
  await ok("parse_screen vision", { source: "vision", granularity: "word", box_threshold: 0.1, image: false });
  await ok("click_element id", { id: elements.find(({ label }) => label === "Add").id, button: 1 });
  await ok("wait_for_text", { text: "Added 1" });
  await ok("wait_for_text gone", { text: "Empty", appear: false });
  await ok("wait_for_text time-out", { text: "Nowhere", timeout_ms: 1 });
  await ok("fill text", { label: "Name", value: "Ana", submit: true });
  await ok("read_element", { label: "Name" });
  await ok("select_text", { text: "Order form" });
  await ok("fill select", { label: "Size", value: "Large" });
  await ok("fill checkbox", { label: "Gift", value: "false" });
  for (const observe of OBSERVE) await ok(`click_element observe=${observe}`, { text: "Toggle", observe });
  const steps = [
    { tool: "fill", args: { label: "Name", value: "Bor" } },
    { tool: "click_element", args: { text: "Toggle" } },
  ];
  for (const observe of OBSERVE) await ok(`batch observe=${observe}`, { steps, observe });
  await fails("batch stopped", { steps: [steps[0], { tool: "click_element", args: { text: "Pay" } }, steps[1]] });
  await fails("batch invalid", { steps: [{ tool: "click", args: {} }] });
  await fails("click_element missing", { text: "Togle it now" });
  await fails("click_element tie", { text: "Twin" });
  await fails("click_element disabled", { text: "Pay" });
  await fails("fill no option", { label: "Size", value: "Huge" });
  await ok("upload_file", { filepath: "note.txt", selector: "input[type=file]", page_url_contains: "order" });
  await ok("browser text", { action: "text" });
  await ok("browser eval", { action: "eval", js: "1 + 1" });
  await ok("click_element dialog", { text: "Ask" });
  await ok("browser dialog", { action: "dialog", accept: false });
  await ok("browser reload", { action: "reload" });
  await server.ok("browser", { action: "navigate", url: `${origin}/other` });
  await ok("browser back", { action: "back" });
  await server.ok("click_element", { text: "Terms" });
  await server.ok("wait_for_text", { text: "Small print" });
  const { tabs } = await ok("browser tabs", { action: "tabs" });
  const tabOf = (path) => tabs.find(({ url }) => url.endsWith(path)).tab;
  await ok("browser switch_tab", { action: "switch_tab", tab: tabOf("/order") });
  await ok("browser close_tab", { action: "close_tab", tab: tabOf("/other") });
}

async function useInput({ ok, fails }) {
  await ok("screenshot", {});
  await ok("screenshot region", { region: "0,0,200,100", scale: 2, format: "jpeg", quality: 50 });
  await ok("get_screen_size", {});
  await ok("click", { ...BLANK, button: 1, count: 1, modifiers: "shift", settle_ms: 1 });
  await ok("click unknown argument", { ...BLANK, colour: "red" });
  await fails("click outside", { x: 5000, y: 5000 });
  await fails("click no instance", { ...BLANK, instance: 99 });
  await ok("double_click", BLANK);
  await ok("move_mouse", BLANK);
  await ok("drag", { x1: BLANK.x, y1: BLANK.y, x2: BLANK.x + 20, y2: BLANK.y, button: 1, steps: 2 });
  await ok("scroll", { amount: 1, direction: "down", ...BLANK });
  await ok("type_text", { text: "a" });
  await ok("press_keys", { keys: "shift" });
  await fails("press_keys unknown", { keys: "ctrl+nokey" });
  await ok("clipboard set", { action: "set", text: "copied" });
  await ok("clipboard get", {});
  await ok("wait_for_stable", { interval_ms: 50, threshold: 1, timeout_ms: 5000 });
  await ok("wait_ms", { ms: 1 });
  const coordinate = [BLANK.x, BLANK.y];
  const computer = {
    screenshot: {},
    zoom: { region: [0, 0, 200, 100] },
    mouse_move: { coordinate },
    left_click: { coordinate, text: "shift" },
    middle_click: { coordinate },
    double_click: { coordinate },
    triple_click: { coordinate },
    left_click_drag: { start_coordinate: coordinate, coordinate: [BLANK.x + 20, BLANK.y] },
    left_mouse_down: {},
    left_mouse_up: {},
    cursor_position: {},
    scroll: { coordinate, scroll_direction: "down", scroll_amount: 1 },
    type: { text: "a" },
    hold_key: { text: "shift", duration: 0.01 },
    wait: { duration: 0.01 },
    right_click: { coordinate },
    key: { text: "Escape", repeat: 2 },
  };
  for (const [action, args] of Object.entries(computer)) await ok(`computer ${action}`, { action, ...args });
}

async function useFiles({ ok, fails }) {
  await ok("write_file", { path: "note.txt", content: "one\n", encoding: "text", create_parent_directories: true });
  const { sha256 } = await ok("read_file", { path: "note.txt" });
  await ok("edit_file", { path: "note.txt", old_text: "one", new_text: "two", expected_sha256: sha256 });
  await fails("edit_file no match", { path: "note.txt", old_text: "three", new_text: "four" });
  await fails("read_file missing", { path: "absent.txt" });
  await ok("terminal_execute", { command: "cat", stdin: "text" });
  await ok("terminal_execute time-out", { args: ["sleep", "30"], timeout: 1 });
  await ok("list_files", {});
}

async function useWindows({ ok, fails }, instance) {
  await ok("launch_app beside", { command: "sh -c 'echo started; exec xterm -T Second'", instance });
  await ok("window_info", {});
  const actions = {
    focus: {},
    move: { x: 10, y: 30, width: 300, height: 200 },
    maximize: {},
    fullscreen: {},
    minimize: {},
    restore: {},
    to_workspace: { workspace: 0 },
    show_workspace: { workspace: 0 },
    close: {},
  };
  for (const [action, args] of Object.entries(actions))
    await ok(`manage_window ${action}`, { action, window: "Second", ...args });
  await ok("open_file", { filepath: "note.txt", app: "xterm -T Third -e tail -f" });
  await ok("manage_window kill", { action: "kill", window: "Third" });
  await fails("manage_window missing", { action: "focus", window: "Nowhere" });
  await fails("launch_app missing", { command: "no-such-program" });
}

async function useCommands(home, instance, results) {
  const json = async (label, ...args) => {
    const { stdout } = await home.cli(args);
    results[`$ ${label}`] = label === "log" ? stdout.trim().split("\n").map(JSON.parse) : JSON.parse(stdout);
  };
  await json("click", "click", String(BLANK.x), String(BLANK.y), "--json");
  await json("click outside", "click", "5000", "5000", "--json");
  await json("screenshot", "screenshot", "--out", join(home.folder, "screen.png"), "--json");
  await json("check", "check", "--json");
  await json("log", "log", instance, "--json");
  const { stdout } = await home.cli(["env", instance]);
  results["$ env"] = Object.fromEntries([...stdout.matchAll(/^export (\w+)=(.*)/gm)].map((match) => match.slice(1)));
}

async function useData(home, results) {
  const root = join(home.folder, "data");
  const audit = join(home.folder, "audit.jsonl");
  mkdirSync(root);
  const rows = Array.from({ length: 40 }, (_, row) => `${row % 2 ? "north" : "south"},${row}\n`);
  writeFileSync(join(root, "sales.csv"), `region,amount\n${rows.join("")}`);
  const { ok, fails } = recorder(await home.serve({ GLOVEBOX_ROOT: root, GLOVEBOX_AUDIT_LOG: audit }), results);
  const file = { relative_path: "sales.csv" };
  const csv = { ...file, format: "csv" };
  await ok("glovebox_list", {});
  await ok("glovebox_stat", file);
  await fails("glovebox_stat outside", { relative_path: "../audit.jsonl" });
  await ok("glovebox_search count", { ...file, pattern: "north" });
  await ok("glovebox_search few", { ...file, pattern: "39" });
  await ok("glovebox_search lines", { ...file, pattern: "north", mode: "line_numbers_only", csv_column: "region" });
  await ok("glovebox_aggregate text", { ...file, format: "text" });
  await ok("glovebox_aggregate csv", csv);
  await ok("glovebox_aggregate filter", { ...csv, filter_col: "region", filter_val: "north" });
  await ok("glovebox_aggregate groups", { ...csv, group_by: "region" });
  const numeric = { mean: { decimal: "point" }, median: {}, percentile: { percentile: 50 } };
  for (const [numeric_op, args] of Object.entries({ ...numeric, histogram: { histogram_bins: 2 } }))
    await ok(`glovebox_aggregate ${numeric_op}`, { ...csv, column: "amount", numeric_op, ...args });
  results["$ mcp --print-config"] = JSON.parse((await home.cli(["mcp", "--print-config", "--root", root])).stdout);
  results["audit log"] = readFileSync(audit, "utf8").trim().split("\n").map(JSON.parse);
}

export async function callEverything() {
  const results = {};
  const home = homeWithoutHost({ GLOVEBOX_VISION: "basic" });
  const page = readFileSync(join(import.meta.dirname, "page.html"), "utf8");
  const site = serveSite({ "/order": page, "/other": "<title>Terms</title><p>Small print" });
  try {
    const server = await home.serve({ GLOVEBOX_TOOLS: DESKTOP_TOOLSETS });
    const calls = recorder(server, results);
    const command = `chromium ${site.origin}/other`;
    const { instance } = await calls.ok("launch_app", { command, name: "shop", size: "800x600", wayland: false });
    await calls.ok("status", {});
    await calls.ok("list_instances", {});
    await useFiles(calls);
    await usePage(calls, server, site.origin);
    await useCommands(home, String(instance), results);
    await useInput(calls);
    await useWindows(calls, instance);
    await calls.ok("computer_ui", { image: true });
    await calls.ok("app_log", { lines: 5 });
    const { contents } = await server.client.readResource({ uri: "computer://screen/accessibility.json" });
    results["resource accessibility.json"] = JSON.parse(contents[0].text);
    await calls.ok("close_instance", { instance });
    await useData(home, results);
    return results;
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
}
