// Tasks on widgets that scripts draw: sliders, spinners, calendars, suggestions and sortable lists.
import { batch, click, clickId, ofType, quoted, step } from "./steps.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");

export async function chooseDate({ call, look }, date) {
  const [month, day] = date.split("/").map(Number);
  const fields = (await look()).filter(({ type }) => type === "input");
  await call("click_element", { id: fields.at(-1).id, observe: "changes" });
  for (;;) {
    const shown = (await look()).map(({ label }) => MONTHS.indexOf(label.split(" ")[0]) + 1).find(Boolean);
    if (shown === month) break;
    await call("click_element", { text: shown > month ? "Prev" : "Next" });
  }
  await call("click_element", { text: String(day), observe: "changes" });
}

export const WIDGETS = {
  async "use-slider"({ call, look, goal, elements }) {
    await call("click_element", { id: elements.find(({ type }) => type === "slider").id });
    const shown = (await look()).find(({ label, interactive }) => !interactive && /^-?\d+$/.test(label));
    const steps = Number(/^Select (-?\d+)/.exec(goal)[1]) - Number(shown.label);
    if (steps) await call("press_keys", { keys: `${steps > 0 ? "Right" : "Left"} `.repeat(Math.abs(steps)) });
    await call("click_element", { text: "Submit" });
  },

  "drag-items": ({ call, goal, elements }) => {
    const [, name, where] = /^Drag (\S+) (.*)\.$/.exec(goal);
    const rows = elements.filter(({ type }) => type === "item");
    const from = rows.findIndex(({ label }) => label === name);
    const places = {
      "to the top": 0,
      "to the bottom": rows.length - 1,
      "down by one position": from + 1,
      "up by one position": from - 1,
    };
    const to = places[where] ?? Number(/\d/.exec(where)[0]) - 1;
    const [[x1, y1], [x2, y2]] = [rows[from].center, rows[to].center];
    // A row gives way once the dragged one is past its middle.
    return call("drag", { x1, y1, x2, y2: y2 + (Math.sign(to - from) * rows[to].box[3]) / 4 });
  },

  "use-spinner"(tools) {
    const wanted = Number(/-?\d+/.exec(tools.goal)[0]);
    const field = ofType(tools.elements, "input")[0];
    const keys = `${wanted > 0 ? "Up" : "Down"} `.repeat(Math.abs(wanted));
    return batch(tools, clickId(field), ...(keys ? [step("press_keys", { keys })] : []), click("Submit"));
  },

  async "choose-date"(tools) {
    await chooseDate(tools, /[\d/]+/.exec(tools.goal)[0]);
    await tools.call("click_element", { text: "Submit" });
  },

  async "use-autocomplete"(tools) {
    const [start, end = ""] = quoted(tools.goal);
    await tools.call("fill", { label: "Tags", value: start, observe: "changes" });
    const fits = ({ label, type }) => type !== "input" && label.startsWith(start) && label.endsWith(end);
    await batch(tools, clickId((await tools.look({ query: start })).find(fits)), click("Submit"));
  },
};
