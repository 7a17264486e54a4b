import { rmSync } from "node:fs";
import { join } from "node:path";
import { npmPackages } from "../../../support/outside.ts";

export async function nodeRed({ port, folder }) {
  const modules = npmPackages("node-red-4.1.18", ["node-red@4.1.18"]);
  const settings = {
    uiHost: "127.0.0.1",
    uiPort: port,
    flowFile: "flows.json",
    credentialSecret: false,
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  await Bun.write(join(folder, "settings.js"), `module.exports = ${JSON.stringify(settings)};`);
  await Bun.write(join(folder, "flows.json"), JSON.stringify(SEEDED_FLOW));
  const reset = async () => {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(SEEDED_FLOW),
    };
    const { ok, status } = await fetch(`http://127.0.0.1:${port}/flows`, request);
    if (!ok) throw new Error(`Node-RED answered the seeded flow with ${status}`);
    rmSync(join(folder, "orders.log"), { force: true });
  };
  return { command: ["node", join(modules, "node-red/red.js"), "--userDir", folder], path: "/", reset };
}

/** A flow to be finished: two notes mark where nodes go, and the last node appends each message to a file. */
const SEEDED_FLOW = [
  { id: "tab", type: "tab", label: "Orders" },
  { id: "note-1", z: "tab", type: "comment", name: "Start here", x: 160, y: 120, wires: [] },
  { id: "note-2", z: "tab", type: "comment", name: "Add up here", x: 420, y: 120, wires: [] },
  {
    id: "log",
    z: "tab",
    type: "file",
    name: "Order log",
    filename: "orders.log",
    filenameType: "str",
    appendNewline: true,
    overwriteFile: "false",
    x: 700,
    y: 120,
    wires: [[]],
  },
];
