import type { Call } from "./call.ts";
import { Computer } from "./computer/computer.ts";
import { Data } from "./data.ts";
import { Browser } from "./desktop/browser.ts";
import { Content } from "./desktop/content.ts";
import { Elements } from "./desktop/elements.ts";
import { Files } from "./desktop/files.ts";
import { Instances } from "./desktop/instances.ts";
import { Keyboard } from "./desktop/keyboard.ts";
import { Person } from "./desktop/person.ts";
import { Pointer } from "./desktop/pointer.ts";
import { Windows } from "./desktop/windows.ts";
import { Page } from "./devtools/page.ts";
import { Records } from "./devtools/records.ts";
import { Screen } from "./screen/screen.ts";
import { Waits } from "./screen/waits.ts";
import { WorkspaceFiles } from "./workspace/files.ts";
import { Terminal } from "./workspace/terminal.ts";

/** All that glovebox can do, as a typed object, for the instance of one call. Nothing connects until it is used. */
export const apiFor = (call: Call) => ({
  instances: new Instances(call),
  screen: new Screen(call),
  waits: new Waits(call),
  elements: new Elements(call),
  content: new Content(call),
  pointer: new Pointer(call),
  keyboard: new Keyboard(call),
  windows: new Windows(call),
  browser: new Browser(call),
  records: new Records(call),
  page: new Page(call),
  files: new Files(call),
  person: new Person(call),
  computer: new Computer(call),
  terminal: new Terminal(call),
  workspace: new WorkspaceFiles(call),
  data: new Data(call),
});

export type Api = ReturnType<typeof apiFor>;
