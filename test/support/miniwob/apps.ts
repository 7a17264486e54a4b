// Tasks in small apps of several screens.
import { batch, click, fillId, labelled, ofType, ordinal, quoted, step } from "./steps.ts";
import { chooseDate } from "./widgets.ts";

async function chooseSuggestion({ call }, label, place) {
  const { changes } = await call("fill", { label, value: place, observe: "changes" });
  const fits = (text) => text.endsWith(`(${place})`) || text.startsWith(`${place} (`);
  await call("click_element", { id: changes.appeared.find((element) => fits(element.label)).id });
}

export const APPS = {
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

  async "search-engine"(tools) {
    const { call, look, goal, elements } = tools;
    await batch(tools, fillId(ofType(elements, "input")[0], quoted(goal)[0]), click("Search"));
    const [page, place] = [Math.floor(ordinal(goal) / 3) + 1, ordinal(goal) % 3];
    if (page > 1) await call("click_element", { text: String(page) });
    await call("click_element", { id: ofType(await look(), "link")[place].id });
  },

  async "phone-book"({ call, look, goal }) {
    const [, name, detail] = /^Find (.*) in the contact book and click on their (\w+)/.exec(goal);
    while (!(await look()).some(({ label }) => label === name)) await call("click_element", { text: ">" });
    const shapes = { phone: /^\d+-\d+-\d+$/, email: /@/, address: /^\d+ \D/ };
    const link = (await look()).find(({ label, interactive }) => interactive && shapes[detail].test(label));
    await call("click_element", { id: link.id });
  },

  async "buy-ticket"({ call, look, goal }) {
    const offers = await look({ query: "Book for" });
    const minutes = ({ label }) =>
      /^(\d+)h (\d+)m$/
        .exec(label)
        ?.slice(1)
        .reduce((hours, rest) => hours * 60 + Number(rest)) ?? [];
    const costs = goal.includes("cost")
      ? offers.map(({ label }) => Number(label.split("$")[1]))
      : (await look({ query: "h " })).flatMap(minutes);
    const best = /cheapest|shortest/.test(goal) ? Math.min(...costs) : Math.max(...costs);
    await call("click_element", { id: offers[costs.indexOf(best)].id });
  },

  async "navigate-tree"({ call, look, goal }) {
    const [name] = quoted(goal);
    const opened = new Set();
    for (;;) {
      const elements = await look();
      const wanted = labelled(elements, name);
      if (wanted) return call("click_element", { id: wanted.id });
      const { id } = elements.find(({ id, label }) => label.includes("expandable") && !opened.has(id));
      opened.add(id);
      await call("click_element", { id, observe: "changes" });
    }
  },
};
