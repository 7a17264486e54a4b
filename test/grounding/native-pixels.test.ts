import { describe, expect, test } from "bun:test";
import { ROOT } from "../support/glovebox.ts";
import { useApp } from "../support/one-app.ts";
import { labels, named } from "./setup.ts";

describe("in Tk, which has only pixels", () => {
  const it = useApp(`wish "${ROOT}/test/apps/form.tcl"`, "Newsletter");

  test("empty fields and checkboxes are listed, and no click claims more than it knows", async () => {
    const elements = await it.parse();
    const controls = elements.filter(({ interactive }) => interactive);
    const types = { "Name:": "input", "City:": "input", "Gift wrap": "checkbox", Newsletter: "checkbox" };
    for (const [label, type] of Object.entries(types))
      expect(named(controls, label)).toMatchObject({ type, states: ["unknown"] });
    expect(labels(elements)).toContain("Large");
    await it.click("City");
    await it.ok("type_text", { text: "Koper" });
    await it.click("Gift wrap");
    expect((await it.click("Locked")).warnings).toEqual([expect.stringContaining("enabled is unknown")]);
    await it.click("Save");
    expect(await it.events()).toEqual([["", "Koper", 1, 1, "Small"]]);
  });

  test("a click on words lands on them, and a menu is walked", async () => {
    expect((await it.click("View")).label).toBe("Selection View");
    await it.click("Format > Columns > Hide");
    expect(await it.events(2)).toEqual(["View", "Format/Columns/Hide"]);
    const wrong = await it.fails("click_element", { text: "File > Close" });
    expect(wrong).toMatchObject({ items: ["Open", "Quit"], error: expect.stringContaining("was closed again") });
  });
});
