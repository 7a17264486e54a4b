// What the solvers share.

export const step = (tool, args) => ({ tool, args });
export const click = (text) => step("click_element", { text });
export const clickId = ({ id }) => step("click_element", { id });
export const fill = (label, value) => step("fill", { label, value });
export const fillId = ({ id }, value) => step("fill", { id, value: String(value) });
export const batch = ({ call }, ...steps) => call("batch", { steps });

export const ofType = (elements, wanted) => elements.filter(({ type }) => type === wanted);
/** The texts in double quotes. */
export const quoted = (goal) => [...goal.matchAll(/"(.*?)"/g)].map(([, text]) => text);
/** The index that "2nd" means. */
export const ordinal = (goal) => Number(/(\d+)(st|nd|rd|th) /.exec(goal)[1]) - 1;
/** Tasks tell "Ok" from "ok", which a search by label does not. */
export const labelled = (elements, text) => elements.find(({ label, interactive }) => interactive && label === text);

/** Puts the answer into the last field, and submits it. */
export const answer = (tools, value) =>
  batch(tools, fillId(ofType(tools.elements, "input").at(-1), value), click("Submit"));
