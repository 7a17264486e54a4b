// Tasks that say what to put into a form.
import { answer, batch, click, clickId, fill, fillId, ofType, ordinal, quoted, step } from "./steps.ts";

const enterQuoted = (tools) => answer(tools, quoted(tools.goal)[0]);

/** Ticks the boxes or the radio button that the task names. */
function tickNamed(tools) {
  const names = /^Select (.*) and click/.exec(tools.goal)[1].split(", ");
  return batch(tools, ...names.filter((name) => name !== "nothing").map((name) => fill(name, "true")), click("Submit"));
}

export const FORMS = {
  "login-user": ({ call, goal }) => {
    const [, user, password] = /username "(.*)" and the password "(.*)" into/.exec(goal);
    return call("batch", { steps: [fill("Username", user), fill("Password", password), click("Login")] });
  },

  "click-checkboxes": tickNamed,
  "click-checkboxes-large": tickNamed,
  "click-option": tickNamed,
  "enter-text": enterQuoted,
  "enter-text-dynamic": enterQuoted,

  "choose-list": ({ call, goal, elements }) => {
    const { id } = elements.find(({ type }) => type === "select");
    return call("batch", {
      steps: [step("fill", { id, value: /^Select (.*) from the list/.exec(goal)[1] }), click("Submit")],
    });
  },

  "enter-text-2"(tools) {
    const [text] = quoted(tools.goal);
    return answer(tools, tools.goal.includes("upper case") ? text.toUpperCase() : text.toLowerCase());
  },

  "enter-password"(tools) {
    const [password] = quoted(tools.goal);
    return batch(tools, fill("Password", password), fill("Verify password", password), click("Submit"));
  },

  "enter-date"(tools) {
    const [, month, day, year] = /(\d+)\/(\d+)\/(\d+)/.exec(tools.goal);
    return answer(tools, `${year}-${month}-${day}`);
  },

  "enter-time"(tools) {
    const [, hour, minute, half] = /(\d+):(\d+)\s([AP])M/.exec(tools.goal);
    return answer(tools, `${String((hour % 12) + (half === "P" ? 12 : 0)).padStart(2, "0")}:${minute}`);
  },

  "multi-orderings"(tools) {
    const [, genre, director, year] = /for (.*) movies directed by (.*) from year (\d+)/.exec(tools.goal);
    return batch(tools, fill("Genre", genre), fill("Director", director), fill("Year", year), click("Submit"));
  },

  "form-sequence-2"(tools) {
    const [radio, field] = tools.goal.split(" and ");
    return batch(
      tools,
      clickId(ofType(tools.elements, "radio")[ordinal(radio)]),
      fillId(ofType(tools.elements, "input")[ordinal(field)], quoted(field)[0]),
      click("Submit"),
    );
  },
};
