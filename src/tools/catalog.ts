import { Failure, quote } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { InputOf, OutputOf, Tool } from "../pipeline/tool.ts";
import { computer } from "./computer.ts";
import { DATA_TOOLS } from "./data.ts";
import { requireDataHidden } from "./data-isolation.ts";
import { batch } from "./desktop/batch.ts";
import { browser } from "./desktop/browser.ts";
import { readElement, selectText } from "./desktop/content.ts";
import { clickElement, fill } from "./desktop/elements.ts";
import { appLog, listFiles, openFile, uploadFile } from "./desktop/files.ts";
import { closeInstance, launchApp, listInstances, status } from "./desktop/instances.ts";
import { clipboard, pressKeys, typeText } from "./desktop/keyboard.ts";
import { click, doubleClick, drag, moveMouse, scroll } from "./desktop/pointer.ts";
import { getScreenSize, parseScreen, screenshot } from "./desktop/screen.ts";
import { waitForStable, waitForText, waitMs } from "./desktop/waits.ts";
import { manageWindow, windowInfo } from "./desktop/windows.ts";
import { browserAudit, browserEmulate, browserInspect, browserStorage } from "./devtools/page.ts";
import { browserConsole, browserNetwork } from "./devtools/records.ts";
import { flowTools } from "./flows.ts";
import { askPerson, computerUi } from "./view.ts";
import { editFile, readFile, writeFile } from "./workspace/files.ts";
import { terminalExecute } from "./workspace/terminal.ts";

/** Siblings: a caller who knows one of these will try its parameters on the others. */
const INPUT = [
  clickElement,
  fill,
  click,
  doubleClick,
  moveMouse,
  drag,
  scroll,
  typeText,
  pressKeys,
  uploadFile,
  waitForText,
];

const DECLARED = {
  desktop: [
    ...[status, launchApp, listInstances, closeInstance],
    ...[parseScreen, screenshot, getScreenSize, windowInfo],
    ...[clickElement, fill, readElement, selectText, browser, batch],
    ...[click, doubleClick, moveMouse, drag, scroll, typeText, pressKeys, clipboard, manageWindow],
    ...[waitForText, waitForStable, waitMs],
    ...[uploadFile, openFile, listFiles, appLog],
  ],
  computer: [computer, launchApp, windowInfo],
  workspace: [terminalExecute, readFile, writeFile, editFile],
  devtools: [browserConsole, browserNetwork, browserEmulate, browserInspect, browserStorage, browserAudit],
  flows: flowTools((): Tool[] => TOOLSETS.desktop ?? []),
  view: [computerUi, askPerson],
  data: DATA_TOOLS,
};

/** These refuse what only the input tools take, and their own parameters mean nothing to those. */
const BESIDE_INPUT = [readElement, selectText];

const withSiblings = (tool: Tool): Tool =>
  [...INPUT, ...BESIDE_INPUT].some((one) => one === tool) ? { ...tool, siblings: INPUT } : tool;

export const TOOLSETS: Record<string, Tool[]> = { ...DECLARED, desktop: DECLARED.desktop.map(withSiblings) };

/** What each tool takes and returns, by its name, for programs that call tools. */
export type ToolTypes = {
  [One in (typeof DECLARED)[keyof typeof DECLARED][number] as One["name"]]: {
    input: InputOf<One>;
    output: OutputOf<One>;
  };
};

/** The tools that the settings ask for, by toolset or by name. */
export function chooseTools(settings: Settings): Tool[] {
  const { tools, root } = settings;
  const all = [...new Set(Object.values(TOOLSETS).flat())];
  const chosen = (tools?.length ? tools : [root === undefined ? "desktop" : "data"]).flatMap((written) => {
    const name = written.toLowerCase().replaceAll("-", "_");
    // The data toolset keeps files from a client, which the other tools would undo.
    if (name === "all") return all.filter((tool) => !TOOLSETS.data?.includes(tool));
    const found = Object.hasOwn(TOOLSETS, name) ? (TOOLSETS[name] ?? []) : all.filter((tool) => tool.name === name);
    if (found.length) return found;
    throw new Failure(
      "usage",
      `GLOVEBOX_TOOLS names ${quote(written)}, which is no toolset and no tool`,
      `Use ${Object.keys(TOOLSETS).join(", ")}, or tools' names.`,
    );
  });
  requireDataHidden(chosen, settings);
  return [...new Set(chosen)];
}
