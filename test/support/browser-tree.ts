// Compares what the injected script lists with Chromium's own accessibility tree.

/** The types that each role may be listed as. */
const TYPES = {
  button: "button",
  DisclosureTriangle: "button",
  link: "link",
  tab: "tab",
  option: "item",
  menuitem: "item",
  treeitem: "item",
  checkbox: "checkbox",
  switch: "checkbox",
  menuitemcheckbox: "checkbox",
  radio: "radio",
  menuitemradio: "radio",
  slider: "slider",
  textbox: "input",
  searchbox: "input",
  spinbutton: "input",
  combobox: "input select",
};
const STATES = ["checked", "mixed", "disabled", "expanded", "collapsed", "required", "invalid", "readonly"];

/** Icon fonts' glyphs are left out of labels. */
const tidy = (text) => text.replace(/[\s\p{Co}\u200b]+/gu, " ").trim();

function statesOf({ properties = [] }, { tag, required, empty }) {
  const has = Object.fromEntries(properties.map(({ name, value }) => [name, value.value]));
  const ticked = has.checked ?? has.pressed;
  const flags = {
    checked: ticked === "true",
    mixed: ticked === "mixed",
    disabled: has.disabled,
    expanded: has.expanded,
    // Every closed <select> is, so that says nothing.
    collapsed: has.expanded === false && tag !== "select",
    // DevTools gives this only for some roles.
    required: has.required ?? required,
    invalid: has.invalid && has.invalid !== "false" && !(required && empty),
    readonly: has.readonly,
  };
  return STATES.filter((state) => flags[state]);
}

/** For each control in view in a Playwright page: what the browser says of it, and what `script` lists. */
export async function compareWithBrowser(page, script) {
  await page.evaluate(`window.injected = ${script}.start("probe", () => {})`);
  const elements = await page.evaluate(() => injected.scan("", []).elements);
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send("Accessibility.getFullAXTree");
  const compare = async (node) => {
    const { object } = await session.send("DOM.resolveNode", { backendNodeId: node.backendDOMNodeId });
    const { result } = await session.send("Runtime.callFunctionOn", {
      objectId: object.objectId,
      returnByValue: true,
      functionDeclaration: `function () {
        const { x, y, width, height } = this.getBoundingClientRect?.() ?? {};
        const root = this.getRootNode();
        const shown = width > 2 && height > 2 && !root.host?.matches("input, video") &&
          this.contains(root.elementFromPoint(x + width / 2, y + height / 2));
        const required = this.required || this.ariaRequired === "true";
        return { shown, ref: String(injected.numberOf(this)), tag: this.localName, required, empty: !this.value };
      }`,
    });
    const listed = elements.find(({ ref }) => ref === result.value.ref);
    if (!listed && !result.value.shown) return [];
    const [role, name, states] = [node.role.value, tidy(node.name?.value ?? ""), statesOf(node, result.value)];
    const agrees = {
      listed: listed !== undefined,
      // What the browser does not name, we may.
      name: listed !== undefined && (!name || listed.label === name),
      type: TYPES[role].split(" ").includes(listed?.type),
      states: listed !== undefined && `${STATES.filter((state) => listed.states?.includes(state))}` === `${states}`,
    };
    return [{ role, name, states, listed, agrees }];
  };
  const controls = nodes.filter(
    ({ ignored, role, backendDOMNodeId }) => !ignored && backendDOMNodeId && TYPES[role?.value],
  );
  return (await Promise.all(controls.map(compare))).flat();
}
