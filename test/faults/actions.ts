// The mixed load. An action is a call, with the `entry` that it puts into its app's ledger, or a test of its answer.
import { MASK, SECRET } from "./secret.ts";

const BUTTONS = ["Alpha", "Bravo", "Charlie"];
const LETTERS = [..."abcdefghijklmnopqrstuvwxyzABCXYZ0123456789 .,;:!?-_/"];
const FOREIGN = [..."čšžÉñüß東京жλ"];
const DOCUMENT_LINES = 20_000;
export const DOCUMENT = "document.txt";
export const SCRATCH = "scratch.txt";
/** One step, since other clients' input may come between a flow's. */
export const SHARED_FLOW = `version: 1
params:
  line: none
steps:
  - fill: { label: Entry, value: "{{line}}", submit: true }
`;

const point = (dice) => [dice.between(60, 740), dice.between(300, 540)];

function line(dice, id) {
  const letters = dice.between(0, 3) ? LETTERS : [...LETTERS, ...FOREIGN];
  return `<${id} ${Array.from({ length: dice.between(3, 30) }, () => dice.pick(letters)).join("")}>`;
}

export const documentOf = (id) => `${id}\n`.repeat(DOCUMENT_LINES);

const batchOf = (...steps) => ({ tool: "batch", args: { steps: steps.map(([tool, args]) => ({ tool, args })) } });

/** Enters a line, and in the same turn asks a tool for what the app has made of it. `found` must give that line. */
const lineSeenBy = (step, found) => (dice, id) => {
  const entry = `<${id} ${dice.pick(BUTTONS)}${dice.pick(FOREIGN)}>`;
  // Typing that a fault has cut short stays in front of the line. The ledger's audit accounts for that text.
  const holds = ({ results }) => String(found(results[1], id, entry)).endsWith(entry);
  return { ...batchOf(["type_text", { text: `${entry}\n` }], step(id)), entry, holds };
};

const ACTIONS = {
  type(dice, id) {
    const entry = line(dice, id);
    return { tool: "type_text", args: { text: `${entry}\n` }, entry };
  },
  fill(dice, id) {
    const entry = line(dice, id);
    return { tool: "fill", args: { label: "Entry", value: entry, submit: true }, entry };
  },
  batch(dice, id) {
    const entry = line(dice, id);
    const parts = [entry.slice(0, 5), entry.slice(5)].map((text) => ({ tool: "type_text", args: { text } }));
    return { tool: "batch", args: { steps: [...parts, { tool: "press_keys", args: { keys: "Return" } }] }, entry };
  },
  press(dice) {
    const keys = dice.pick(["F2", "F9", "shift+F2", "shift+F9"]);
    return { tool: "press_keys", args: { keys }, entry: `key ${keys}` };
  },
  click(dice) {
    const [[x, y], button] = [point(dice), dice.pick([1, 1, 1, 3])];
    const observe = dice.between(0, 9) ? "none" : dice.pick(["changes", "screenshot"]);
    return { tool: "click", args: { x, y, button, observe }, entry: `pointer ${button} ${x},${y} ${x},${y}` };
  },
  element(dice) {
    const text = dice.pick(BUTTONS);
    return { tool: "click_element", args: { text }, entry: `button ${text}` };
  },
  scroll(dice) {
    const [[x, y], direction] = [point(dice), dice.pick(["up", "down"])];
    return { tool: "scroll", args: { x, y, amount: 1, direction }, entry: `wheel ${direction} ${x},${y}` };
  },
  drag(dice) {
    const [[x1, y1], [x2, y2]] = [point(dice), point(dice)];
    return { tool: "drag", args: { x1, y1, x2, y2, steps: 2 }, entry: `pointer 1 ${x1},${y1} ${x2},${y2}` };
  },
  clipboard(dice, id) {
    const text = line(dice, id);
    const steps = [{ action: "set", text }, { action: "get" }].map((args) => ({ tool: "clipboard", args }));
    return { tool: "batch", args: { steps }, holds: ({ results }) => results[1].text === text };
  },
  screenshot: () => ({ tool: "screenshot", args: {}, holds: ({ image }) => image.readUInt32BE(16) === 800 }),
  parse: () => ({
    tool: "parse_screen",
    args: { image: false, source: "a11y" },
    holds: ({ elements }) => BUTTONS.every((name) => elements.some(({ label }) => label === name)),
  }),
  read: () => ({
    tool: "parse_screen",
    args: { image: false, source: "vision" },
    holds: ({ elements }) => elements.some(({ label }) => /Alpha|Bravo|Charlie/.test(label)),
  }),
  windows: () => ({ tool: "window_info", args: {}, holds: ({ active }) => active?.title.startsWith("Ledger") }),
  reload: () => ({ tool: "browser", args: { action: "reload" } }),
  write: (_, id) => ({ tool: "write_file", args: { path: DOCUMENT, content: documentOf(id) }, version: id }),
  computer(dice) {
    const [x, y] = point(dice);
    return {
      tool: "computer",
      args: { action: "left_click", coordinate: [x, y] },
      entry: `pointer 1 ${x},${y} ${x},${y}`,
    };
  },
  menu(dice) {
    const text = dice.pick(["Tools > Delta", "Tools > More > Echo"]);
    return { tool: "click_element", args: { text }, entry: `menu ${text.split(" ").at(-1)}` };
  },
  select(_, id) {
    const text = `<${id} before marked after>`;
    const steps = [
      ["type_text", { text }],
      ["select_text", { text: "marked" }],
      ["type_text", { text: "new\n" }],
    ];
    const holds = ({ results }) => results[1].selected === "marked";
    return { ...batchOf(...steps), entry: text.replace("marked", "new"), holds };
  },
  field(dice, id) {
    const entry = line(dice, id);
    const steps = [
      ["type_text", { text: entry }],
      ["read_element", { label: "Entry" }],
      ["press_keys", { keys: "Return" }],
    ];
    return { ...batchOf(...steps), entry, holds: ({ results }) => results[1].text === entry };
  },
  table: lineSeenBy(
    () => ["read_element", { label: "Record" }],
    ({ rows }) => rows?.at(-1)[1],
  ),
  console: lineSeenBy(
    (id) => ["browser_console", { query: `<${id} ` }],
    ({ messages }) => messages.map(({ text }) => text).join(),
  ),
  network: lineSeenBy(
    (id) => ["browser_network", { query: `line=${id}.` }],
    ({ requests }, _, entry) => requests.map(({ status }) => status).join() === "204" && entry,
  ),
  storage: lineSeenBy(
    () => ["browser_storage", { store: "session", name: "last" }],
    ({ items }) => items[0]?.value,
  ),
  inspect: lineSeenBy(
    () => ["browser_inspect", { selector: "#last" }],
    ({ elements }) => elements[0].html.replace(/<.*?>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">"),
  ),
  audit: () => ({
    ...batchOf(["browser_audit", { only: "accessibility" }]),
    holds: ({ results }) => results[0].accessibility.some(({ rule }) => rule === "html-has-lang"),
  }),
  emulate(dice) {
    const timezone = dice.pick(["Asia/Tokyo", "Europe/Lisbon"]);
    const steps = [
      ["browser_emulate", { timezone }],
      ["press_keys", { keys: "F8" }],
      ["browser_emulate", { reset: true }],
    ];
    return { ...batchOf(...steps), entry: `zone ${timezone}` };
  },
  shell(_, id) {
    const write = ["write_file", { path: SCRATCH, content: "old" }];
    const edit = ["edit_file", { path: SCRATCH, old_text: "old", new_text: `new ${id}` }];
    const holds = ({ results }) => results[2].stdout === `new ${id}`;
    return { ...batchOf(write, edit, ["terminal_execute", { args: ["cat", SCRATCH] }]), holds };
  },
  flow(dice, id) {
    const entry = line(dice, id);
    const args = { name: "shared", params: { line: entry } };
    return { tool: "run_flow", args, entry, holds: ({ status }) => status === "done" };
  },
  /** The apps show and log the secret that they get, so each way of reading it back must give its mask. */
  secret(dice, _, kind) {
    const inPage = [
      ["browser", { action: "text" }],
      ["browser_console", { query: "secret" }],
      ["read_element", {}],
    ];
    const look = dice.pick([
      ["parse_screen", { image: false, source: "a11y" }],
      ["screenshot", {}],
      ...(kind === "gtk" ? [] : inPage),
    ]);
    return {
      ...batchOf(["fill", { label: "Password", secret: SECRET.name, submit: true }], look),
      entry: `secret ${SECRET.value}`,
      holds: ({ raw, image }) => (look[0] === "screenshot" ? image !== undefined : raw.includes(`secret ${MASK}`)),
    };
  },
};

const ANYWHERE = { type: 20, batch: 4, clipboard: 3, screenshot: 6, windows: 4, write: 3, shell: 1 };
const POINTER = { click: 20, computer: 2, element: 10, menu: 2, scroll: 6, drag: 2 };
const WIDGETS = { ...ANYWHERE, ...POINTER, press: 8, fill: 4, parse: 4, select: 2, field: 2, table: 2, flow: 1 };
const PAGES = { ...WIDGETS, reload: 1, console: 1, network: 1, storage: 1, inspect: 1, audit: 1 };
const WEIGHTS = { xterm: ANYWHERE, gtk: WIDGETS, firefox: PAGES, chromium: { ...PAGES, emulate: 1 } };
/** Once an instance has a secret, each of its pictures is read for it. */
const WITH_SECRET = { secret: 3, screenshot: 1 };
/**
 * Where one of these is cut short, it rightly leaves a menu open, a word selected or a time zone set, and what later
 * input then does cannot be foretold. So they are not sent to an instance while a fault is aimed at it.
 */
export const LEAVING_STATE = ["menu", "select", "emulate"];
/** Those that need room on the disk. */
export const WRITING = ["write", "shell"];

/** The names of the actions for a target, each as often as its weight. */
export const namesFor = ({ kind, secret }) =>
  Object.entries({ ...WEIGHTS[kind], ...(secret && WITH_SECRET) }).flatMap(([name, weight]) =>
    Array(weight).fill(name),
  );

/** A random action for a target, or the named one. `id` makes its text unique. */
export const actionFor = (target, dice, id, name = dice.pick(namesFor(target))) => ({
  name,
  id,
  ...ACTIONS[name](dice, id, target.kind),
});
