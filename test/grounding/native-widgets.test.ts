import { describe, expect, test } from "bun:test";
import { ROOT } from "../support/glovebox.ts";
import { useApp } from "../support/one-app.ts";
import { named } from "./setup.ts";

const APPS = `${ROOT}/test/apps`;
const controls = async (it) => (await it.parse()).filter(({ interactive }) => interactive);

async function expectFilled(it, values, more) {
  for (const [label, value] of Object.entries(values))
    expect([label, await it.fill(label, value, more)]).toMatchObject([label, { verified: true }]);
}

describe.each(["gtk3", "qt"])("in %s", (toolkit) => {
  const it = useApp(`/usr/bin/python3 "${APPS}/widgets.py" ${toolkit}`, "Size");

  test("an editable combo box is one field, and a long list is searched", async () => {
    expect(named(await controls(it), "Size:")).toMatchObject({ value: "Small", options: ["Small", "Medium", "Large"] });
    await expectFilled(it, { Size: "Large", City: "City 250" });
    expect((await it.fill("Location", "/tmp/", { commit: true })).value).toBe("/tmp");
    await it.click("Save");
    await expectFilled(it, { Size: "Med" });
    await it.click("Save");
    expect(await it.events(2)).toEqual([
      ["Large", "City 250", "/tmp"],
      ["Med", "City 250", "/tmp"],
    ]);
  });

  test("a pane is scrolled sideways", async () => {
    await it.click("Column 50");
    expect(await it.events()).toEqual([50]);
  });

  test("a checkbox with three states is clicked until it has the one that was asked for", async () => {
    expect(named(await controls(it), "All files").states).toContain("mixed");
    expect((await it.ok("read_element", { label: "All files" })).text).toBe("mixed");
    await expectFilled(it, { "All files": "false" });
    await expectFilled(it, { "All files": "true" });
    expect(await it.events(4)).toEqual([2, 0, 1, 2]);
  });

  if (toolkit === "gtk3")
    test("a row of a disabled list is not clicked", async () => {
      expect(named(await controls(it), "Cone").states).toContain("disabled");
      expect((await it.fails("click_element", { text: "Cone", timeout_ms: 0 })).cause).toBe("disabled");
    });

  if (toolkit === "qt")
    test("a date is written in its field's form", async () => {
      await expectFilled(it, { Born: "2026-03-04", Due: "2026-03-04", Ends: "2027-12-31T14:30" });
      expect((await it.fill("Due", "2026-02-30")).verified).toBe(false);
      await expectFilled(it, { Due: "05.06.2028" });
      await it.click("Tell");
      expect(await it.events()).toEqual([["2026-03-04 00:00", "2028-06-05 00:00", "2027-12-31 14:30"]]);
    });
});

describe("in Swing", () => {
  const it = useApp(`java "${APPS}/Form.java"`, "Gift wrap");

  test("fields and menus come from the tree", async () => {
    await expectFilled(it, { Name: "Ana", Colour: "Blue", Count: "7", "Gift wrap": "true", Large: "true" });
    expect((await it.fails("click_element", { text: "Locked", timeout_ms: 0 })).cause).toBe("disabled");
    await it.click("Save");
    await it.click("Format > Columns > Hide");
    expect(await it.events(2)).toEqual([["Ana", "Blue", 7, true, true], "Format/Columns/Hide"]);
  });
});

describe("in GTK 2", () => {
  const it = useApp("gtk-demo", "Source");

  test("the controls come from the tree", async () => {
    expect(named(await controls(it), "Source")).toMatchObject({ type: "tab", source: "atspi" });
    await it.click("Source");
    expect((await it.ok("wait_for_text", { text: "#include" })).element.source).toBe("atspi");
  });
});

describe("in LibreOffice", () => {
  const it = useApp(`sh -c 'echo Ana,2 >stock.csv; exec soffice --norestore stock.csv'`, "Separator Options");

  test("a drop-down is one select, with its value", async () => {
    await expectFilled(it, { Locale: "German (Germany)", "From row": "2" });
    expect(named(await controls(it), "Locale:")).toMatchObject({ type: "select", value: "German (Germany)" });
    expect((await it.fails("fill", { label: "Character set", value: "Klingon" })).options[0]).toStartWith("Arabic");
  });
});
