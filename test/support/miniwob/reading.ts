// Tasks whose answer has to be read off the page.
import { answer, batch, click, clickId, fillId, ofType, ordinal } from "./steps.ts";

const textLike = (elements, pattern) => elements.map(({ label }) => pattern.exec(label)).find(Boolean);

/** The cell to the right of the one that says `key`. */
function cellAfter(elements, key) {
  const { center } = elements.find(({ label, interactive }) => !interactive && label === key);
  const beside = elements.filter(({ center: [x, y] }) => x > center[0] && Math.abs(y - center[1]) < 5);
  return beside.sort((a, b) => a.center[0] - b.center[0])[0].label;
}

/** The empty field may come before the full ones, or after them. */
function copyText(tools, from) {
  const { full, empty } = Object.groupBy(ofType(tools.elements, "input"), ({ value }) => (value ? "full" : "empty"));
  return batch(tools, fillId(empty[0], full[from].value), click("Submit"));
}

export const READING = {
  "read-table": (tools) => answer(tools, cellAfter(tools.elements, /value of (.*) into/.exec(tools.goal)[1])),

  "read-table-2"(tools) {
    const copy = (field) => fillId(field, cellAfter(tools.elements, field.label.replace(/:$/, "")));
    return batch(tools, ...ofType(tools.elements, "input").map(copy), click("Submit"));
  },

  "copy-paste": (tools) => copyText(tools, 0),
  "copy-paste-2": (tools) => copyText(tools, ordinal(tools.goal)),

  "find-word"(tools) {
    const paragraph = tools.elements.slice(1).find(({ label }) => /^([a-z]+[.,]* ){5}/i.test(label));
    return answer(tools, paragraph.label.match(/\w+/g)[ordinal(tools.goal)]);
  },

  "simple-arithmetic"(tools) {
    const [, a, sign, b] = textLike(tools.elements, /^(\d+) ([-+x]) (\d+) =/);
    return answer(tools, { "+": Number(a) + Number(b), "-": a - b, x: a * b }[sign]);
  },

  "simple-algebra"(tools) {
    const [, a, sign, b, result] = textLike(tools.elements, /^(\w+) ([-+]) (\w+) = (-?\d+)/);
    const known = Number(a === "x" ? b : a);
    if (sign === "+") return answer(tools, result - known);
    return answer(tools, a === "x" ? Number(result) + known : known - result);
  },

  async "guess-number"(tools) {
    for (let [low, high] = [0, 9]; low <= high; ) {
      const guess = Math.floor((low + high) / 2);
      await answer(tools, guess);
      const hint = textLike(await tools.look(), /is (lower|higher) than/)?.[1];
      if (!hint) return;
      if (hint === "lower") high = guess - 1;
      else low = guess + 1;
    }
  },

  "odd-or-even"(tools) {
    const buttons = (text) => tools.elements.filter(({ label }) => label === text);
    const numbers = tools.elements.filter(({ label }) => /^-?\d+$/.test(label));
    const marks = numbers.map(({ label }, row) => clickId(buttons(label % 2 ? "Odd" : "Even")[row]));
    return batch(tools, ...marks, click("Submit"));
  },
};
