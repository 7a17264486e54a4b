// Tasks that are won by finding the right thing to click.
import { batch, clickId, labelled, ofType, ordinal, quoted, step } from "./steps.ts";

const clickQuoted = ({ call, goal, elements }) => call("click_element", { id: labelled(elements, quoted(goal)[0]).id });

/** Opens each section in turn, until one shows the link. */
async function findLink({ call, look, goal, elements }, isSection) {
  const [text] = quoted(goal);
  let link = labelled(elements, text);
  for (const { label } of elements.filter(isSection)) {
    if (link) break;
    await call("click_element", { text: label, observe: "changes" });
    link = labelled(await look({ query: text }), text);
  }
  await call("click_element", { id: link.id });
}

export const CLICKING = {
  "click-test": ({ call }) => call("click_element", { text: "Click Me!" }),
  "click-button": clickQuoted,
  "click-link": clickQuoted,
  "click-dialog": ({ call }) => call("click_element", { text: "Close" }),
  "click-dialog-2": ({ call, goal }) => call("click_element", { text: quoted(goal)[0].replace(/^x$/, "Close") }),
  "click-tab": ({ call, goal }) => call("click_element", { text: /Tab #\d/.exec(goal)[0] }),
  "click-tab-2": (tools) => findLink(tools, ({ label }) => label.startsWith("Tab #")),
  "click-collapsible-2": (tools) => findLink(tools, ({ label }) => label.startsWith("Section #")),
  "focus-text": (tools) => batch(tools, clickId(ofType(tools.elements, "input")[0])),
  "focus-text-2": (tools) => batch(tools, clickId(ofType(tools.elements, "input")[ordinal(tools.goal)])),

  async "click-collapsible"({ call }) {
    await call("click_element", { text: "Section", observe: "changes" });
    await call("click_element", { text: "Submit" });
  },

  // The first click replaces the numbers with blank squares, so their places are read beforehand.
  "ascending-numbers"(tools) {
    const places = ["1", "2", "3", "4", "5"].map((number) => labelled(tools.elements, number).center);
    return batch(tools, ...places.map(([x, y]) => step("click", { x, y })));
  },

  async "generate-number"({ call, look, goal }) {
    const limit = Number(/\d/.exec(goal)?.[0]);
    const rules = {
      less: (n) => n < limit,
      greater: (n) => n > limit,
      odd: (n) => n % 2 === 1,
      even: (n) => n % 2 === 0,
    };
    const fits = rules[/less|greater|odd|even/.exec(goal)[0]];
    const shown = async () => Number((await look()).find(({ label }) => /^\d+$/.test(label)).label);
    do await call("click_element", { text: "Generate" });
    while (!fits(await shown()));
    await call("click_element", { text: "Submit" });
  },
};
