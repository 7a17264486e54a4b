// The work that is compared. Each row's `step` has the player do it once inside `measure`, and checks its effect.
// A row is compared with the fastest peer, and also with the one named by `against`. One that is `fresh` gets a new stage
// for each step, and `app` names the site that its step is given.
import sharp from "sharp";
import { eventually } from "../../test/support/glovebox.ts";
import { check, prose } from "../measure.ts";
import { SLOW_MS } from "./dashboard.ts";
import { addCustomer } from "./job.ts";

// Clicks alternate, so that the pointer always has to move.
const BUTTONS = ["Add order", "Add refund"];
export const FIELD = "Remarks";
export const LABELS = [...BUTTONS, FIELD];

const newText = (player) => `Entry ${1000 + ++player.changes} saved`;

const clicking = (click, slow = false) =>
  async function step(player, measure) {
    const [label, text] = [BUTTONS[player.clicks++ % 2], newText(player)];
    await player.page("onClick", { text, slow });
    const reply = await measure(() => click(player, label));
    if (slow && !reply.text.includes(text)) await Bun.sleep(SLOW_MS);
    const { clicks, shown } = await player.page("take");
    check(clicks.join() === label && shown === text, `one click lands on ${label}`);
    return { missed: !reply.text.includes(text) };
  };

const clickAndSee = ({ driver, handles }, label) => driver.clickAndSee(handles[label]);
const blind = (step) => async (player, measure) => void (await step(player, measure));

const shooting = (scrolls) =>
  async function step(player, measure) {
    const text = newText(player);
    const red = 40 + ((player.changes * 29) % 200);
    const scroll = scrolls ? 60 + ((player.changes * 277) % 700) : 0;
    const { image } = await measure(player.driver.screenshot, () => player.page("show", { text, red, scroll }));
    const { width, height } = await sharp(image).metadata();
    const swatch = { left: width - 60, top: height - 30, width: 1, height: 1 };
    const [seen, green] = await sharp(image).extract(swatch).raw().toBuffer();
    // computer-use-mcp reduces its pictures to a palette.
    return { missed: Math.abs(seen - red) > 12 || green > 12 };
  };

const listing = (changes) =>
  async function step(player, measure) {
    const text = changes ? newText(player) : "Alexander Pierce";
    const reply = await measure(player.driver.list, changes ? () => player.page("show", { text }) : undefined);
    return { missed: ![text, ...LABELS].every((label) => reply.text.includes(label)) };
  };

async function typing(player, measure) {
  const text = prose(1000, ++player.changes);
  await player.driver.clickAt(player.points[FIELD]);
  let begun = 0;
  await measure(() => {
    begun = Date.now();
    return player.driver.type(text, player.handles[FIELD]);
  });
  const { typed, keys, typedAt } = await player.page("take");
  check(typed === text, "the text is exact");
  return { missed: keys !== text.length, doneAfter: typedAt - begun };
}

async function initializing({ stage }, measure) {
  const client = await measure(stage.connect);
  check(client.getServerCapabilities().tools, "the server offers tools");
  await client.close();
}

async function starting({ stage }, measure, dashboard) {
  await measure(async () => {
    const driver = await stage.drive();
    await dashboard.load((url) => driver.open(url));
    // The dashboard's splash screen covers it for a moment, and glovebox lists nothing that is covered.
    return eventually(async () => {
      const reply = await (driver.firstList ?? driver.list)();
      return LABELS.every((label) => reply.text.includes(label)) && reply;
    });
  });
}

export const ROWS = {
  changes: {
    title: "Click an element and get what changed",
    needs: "clickAndSee",
    step: clicking(clickAndSee),
  },
  slow: {
    title: `The same, after a request of ${SLOW_MS} ms`,
    needs: "clickAndSee",
    step: clicking(clickAndSee, true),
    rounds: 9,
  },
  click: {
    title: "Click an element",
    needs: "click",
    step: blind(clicking(({ driver, handles }, label) => driver.click(handles[label]))),
  },
  point: {
    title: "Click a point",
    needs: "clickAt",
    step: blind(clicking(({ driver, points }, label) => driver.clickAt(points[label]))),
  },
  screenshot: { title: "Screenshot after a scroll", needs: "screenshot", step: shooting(true) },
  "screenshot-small": {
    title: "Screenshot after a small change",
    needs: "screenshot",
    step: shooting(false),
  },
  type: {
    title: "Type 1,000 characters as key events",
    needs: "type",
    step: typing,
    miss: "no key events",
    rounds: 3,
    budgetMs: 10_000,
    cold: true,
  },
  list: { title: "List the elements, unchanged", needs: "list", step: listing(false) },
  "list-changed": { title: "List the elements after a small change", needs: "list", step: listing(true) },
  initialize: {
    title: "Start and answer `initialize`",
    step: initializing,
    rounds: 5,
    against: "playwright",
  },
  start: {
    title: "From nothing to a loaded page that has been read",
    needs: "list",
    step: starting,
    app: "dashboard",
    fresh: true,
    cold: true,
    rounds: 7,
    budgetMs: 30_000,
  },
  // Last, since it leaves the dashboard.
  job: {
    title: "A whole job: log in, fill a form, check",
    needs: "submit",
    step: addCustomer,
    app: "django",
    rounds: 7,
    budgetMs: 30_000,
  },
};
