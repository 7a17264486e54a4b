// The mixed load. An action is a call, with the `entry` that it puts into its app's ledger, or a test of its answer.
const BUTTONS = ["Alpha", "Bravo", "Charlie"];
const LETTERS = [..."abcdefghijklmnopqrstuvwxyzABCXYZ0123456789 .,;:!?-_/"];
const FOREIGN = [..."čšžÉñüß東京жλ"];
const DOCUMENT_LINES = 20_000;
export const DOCUMENT = "document.txt";

const point = (dice) => [dice.between(60, 740), dice.between(300, 540)];

function line(dice, id) {
  const letters = dice.between(0, 3) ? LETTERS : [...LETTERS, ...FOREIGN];
  return `<${id} ${Array.from({ length: dice.between(3, 30) }, () => dice.pick(letters)).join("")}>`;
}

export const documentOf = (id) => `${id}\n`.repeat(DOCUMENT_LINES);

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
};

const ANYWHERE = { type: 20, batch: 4, clipboard: 3, screenshot: 8, windows: 4, write: 3 };
const WIDGETS = { ...ANYWHERE, click: 24, element: 10, press: 8, scroll: 6, fill: 4, parse: 4, drag: 2 };
const WEIGHTS = { xterm: ANYWHERE, gtk: WIDGETS, chromium: { ...WIDGETS, reload: 1 } };
const spread = (weights) => Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));

/** A random action for a kind of app, or the named one. `id` makes its text unique. */
export const actionFor = (kind, dice, id, name = dice.pick(spread(WEIGHTS[kind]))) => ({
  name,
  id,
  ...ACTIONS[name](dice, id),
});
