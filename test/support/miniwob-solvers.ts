// Each solver has the tools, the first element list and the task's sentence. It has no DOM access and no coordinates.

const step = (tool, args) => ({ tool, args });
const click = (text) => step("click_element", { text });
const fill = (label, value) => step("fill", { label, value });
const MONTHS = "January February March April May June July August September October November December".split(" ");

async function chooseSuggestion({ call }, label, place) {
  const { changes } = await call("fill", { label, value: place, observe: "changes" });
  const fits = (text) => text.endsWith(`(${place})`) || text.startsWith(`${place} (`);
  await call("click_element", { id: changes.appeared.find((element) => fits(element.label)).id });
}

async function chooseDate({ call, look }, date) {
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

export const SOLVERS = {
  "login-user": ({ call, goal }) => {
    const [, user, password] = /username "(.*)" and the password "(.*)" into/.exec(goal);
    return call("batch", { steps: [fill("Username", user), fill("Password", password), click("Login")] });
  },

  "click-checkboxes": ({ call, goal }) => {
    const names = /^Select (.*) and click/.exec(goal)[1].split(", ");
    return call("batch", {
      steps: [...names.filter((name) => name !== "nothing").map((name) => fill(name, "true")), click("Submit")],
    });
  },

  "choose-list": ({ call, goal, elements }) => {
    const { id } = elements.find(({ type }) => type === "select");
    return call("batch", {
      steps: [step("fill", { id, value: /^Select (.*) from the list/.exec(goal)[1] }), click("Submit")],
    });
  },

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

  async "email-inbox"({ call, look, goal }) {
    const [, sender, action] = /^Find the email by (\S+) and (.*)$/.exec(goal);
    const mail = (await look({ query: sender })).find(
      ({ label, interactive }) => interactive && label.startsWith(`${sender} `),
    );
    await call("click_element", { id: mail.id });
    const [reply, recipient] = [
      /with the text "(.*)"\.$/.exec(action)?.[1],
      /forward that email to (.*)\.$/.exec(action)?.[1],
    ];
    if (!reply && !recipient) return call("click_element", { text: /click the (\w+) icon/.exec(action)[1] });
    await call("click_element", { text: reply ? "Reply" : "Forward" });
    const { id } = (await look()).find(({ type }) => type === "input");
    await call("batch", { steps: [step("fill", { id, value: reply ?? recipient }), click("send")] });
  },

  async "book-flight"(tools) {
    const { call, look, goal } = tools;
    const [, wish, from, to, date] = /^Book the (\w+) one-way flight from: (.*) to: (.*) on (.*)\.$/.exec(goal);
    await chooseSuggestion(tools, "From", from);
    await chooseSuggestion(tools, "To", to);
    await chooseDate(tools, date);
    await call("click_element", { text: "Search" });
    const offers = await look({ query: "Book flight for" });
    const durations = (await look({ query: "h " })).flatMap(({ label }) =>
      /^(\d+)h (\d+)m$/.exec(label) ? [Number.parseInt(label, 10) * 60 + Number.parseInt(label.split(" ")[1], 10)] : [],
    );
    const costs = wish === "cheapest" ? offers.map(({ label }) => Number(label.split("$")[1])) : durations;
    await call("click_element", { id: offers[costs.indexOf(Math.min(...costs))].id });
  },
};
