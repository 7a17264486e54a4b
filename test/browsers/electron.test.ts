import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { eventually } from "../support/glovebox.ts";
import { HOME, makeMachine } from "./machine.ts";

const PAGE = `<!doctype html><title>Notes</title><label>Note <input id="note"></label>
<button onclick="document.title = 'Saved ' + note.value">Save</button>
<button onclick="open('', '', 'width=400,height=300,left=300,top=250').document.write('<title>Notes</title><button>Inner</button>')">More</button>`;

const machine = makeMachine({
  programs: ["electron.py", "google-chrome"],
  scripts: {
    "resources/app.asar": "",
    notes: '#!/bin/sh\nexec /stand-ins/electron.py "$@"\n',
    records: `#!/bin/sh\necho "$@" >${HOME}/arguments\nexit 1\n`,
    // As VS Code's command does, it starts the app detached, with no pipe.
    code: '#!/bin/sh\nELECTRON_RUN_AS_NODE=1 setsid -f /stand-ins/electron.py "$@" 3>&- 4>&-\n',
  },
});
let server;
beforeAll(async () => {
  writeFileSync(machine.outside(`${HOME}/app.html`), PAGE);
  server = await machine.serve({ GLOVEBOX_VISION: "none" });
});
afterAll(() => machine[Symbol.asyncDispose]());

const parse = async () => (await server.ok("parse_screen", { image: false })).elements;
const listed = (label) => eventually(async () => (await parse()).find((one) => one.label === label && one.interactive));

async function savesNote() {
  await server.ok("fill", { label: "Note", value: "milk" });
  await server.ok("click_element", { id: (await listed("Save")).id });
  await eventually(async () => (await server.ok("window_info")).windows.some(({ title }) => title === "Saved milk"));
}

test("an Electron app is read as a page, in each of its windows, and navigate leaves it alone", async () => {
  const { instance } = await server.ok("launch_app", { command: "notes", size: "900x700" });
  expect((await listed("Save")).source).toBe("dom");
  await savesNote();
  await server.ok("click_element", { id: (await listed("More")).id });
  expect((await listed("Inner")).source).toBe("dom");

  await server.ok("browser", { action: "navigate", url: "data:text/html,<title>Site</title>" });
  const { tabs } = await server.ok("browser", { action: "tabs" });
  expect(tabs.map(({ title }) => title).sort()).toEqual(["Notes", "Saved milk", "Site"]);
  await server.ok("close_instance", { instance });
});

test.each(["code", "notes --old"])("`%s` gets no answer on a pipe, and is read from its tree", async (command) => {
  const { instance } = await server.ok("launch_app", { command, size: "900x700" });
  expect((await listed("Save")).source).toBe("atspi");
  await savesNote();
  await server.ok("close_instance", { instance });
});

test("only --user-data-dir takes an Electron app off the instance's profile", async () => {
  const given = async (args) => {
    await server.fails("launch_app", { command: `records ${args}`, size: "640x480" });
    return readFileSync(machine.outside(`${HOME}/arguments`), "utf8").trim();
  };
  expect(await given("--profile Work -p")).toMatch(/^--user-data-dir=\S+\/electron\/records .* --profile Work -p$/);
  expect(await given("--user-data-dir=/tmp/mine")).toBe("--user-data-dir=/tmp/mine");
});
