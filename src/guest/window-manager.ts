import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../base/deadline.ts";
import { requireProgram, startChild, startFailure } from "./children.ts";
import { type Connection, unlessGone } from "./x11/connection.ts";

/** One that dies sooner than this after its start would only die again. */
const RESTART_AFTER_MS = 1000;

const bind = (button: string, event: string, ...actions: string[]) =>
  `<mousebind button="${button}" action="${event}">${actions.map((name) => `<action name="${name}"/>`).join("")}</mousebind>`;
const raise = (button: string) => bind(button, "Press", "Focus", "Raise");

// No root menu, no wheel over the desktop and few shortcuts: whatever the manager takes, an app does not get.
const CONFIG = `<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus><focusNew>yes</focusNew><followMouse>no</followMouse></focus>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <theme><name>Clearlooks</name><titleLayout>LIMC</titleLayout><animateIconify>no</animateIconify></theme>
  <desktops><number>4</number><popupTime>0</popupTime></desktops>
  <resistance><strength>0</strength><screen_edge_strength>0</screen_edge_strength></resistance>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"><dialog>none</dialog></action></keybind>
  </keyboard>
  <mouse>
    <screenEdgeWarpTime>0</screenEdgeWarpTime>
    <context name="Client">${raise("Left")}${raise("Middle")}${raise("Right")}</context>
    <context name="Titlebar">${raise("Left")}${bind("Left", "Drag", "Move")}${bind("Left", "DoubleClick", "ToggleMaximize")}</context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">${bind("Left", "Drag", "Resize")}</context>
    <context name="Iconify">${bind("Left", "Click", "Iconify")}</context>
    <context name="Maximize">${bind("Left", "Click", "ToggleMaximize")}</context>
    <context name="Close">${bind("Left", "Click", "Close")}</context>
  </mouse>
  <applications><application class="*"><focus>yes</focus></application></applications>
</openbox_config>
`;

async function managed(x: Connection): Promise<boolean> {
  const [marker] = await x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK");
  return marker !== undefined && (await unlessGone(x.ask("GetGeometry", marker))) !== undefined;
}

/**
 * Openbox announces itself before it handles events, and sleeps on those that came in between until another arrives:
 * an xterm that starts then waits 5 s. So it is asked something until it answers.
 */
async function awaitAnswer(x: Connection): Promise<boolean> {
  const window = x.createWindow();
  const request = await x.atom("_NET_REQUEST_FRAME_EXTENTS");
  const answered = async () => {
    x.client.SendClientMessage(x.root, window, request, 32, []);
    return (await x.numbers(window, "_NET_FRAME_EXTENTS")).length > 0;
  };
  return (await until(answered, { ms: 20_000, every: 5 })) ?? false;
}

/** Starts openbox, unless the display already has a manager, and starts it again if it dies. */
export async function startWindowManager(x: Connection, folder: string, env: Record<string, string>): Promise<void> {
  if (await managed(x)) return;
  const config = join(folder, "openbox.xml");
  writeFileSync(config, CONFIG);
  const argv = [requireProgram("openbox"), "--config-file", config, "--sm-disable"];
  // It reloads its compose table at each keymap change, which takes 40 ms unless the table is empty.
  const openbox = await startChild(argv, { env: { ...env, XCOMPOSEFILE: "/dev/null", XDG_CACHE_HOME: folder } });
  const started = performance.now();
  if (!(await Promise.race([awaitAnswer(x), openbox.exited.then(() => false)]))) throw startFailure("openbox", openbox);
  openbox.exited.then(async () => {
    await until(() => performance.now() - started > RESTART_AFTER_MS, { ms: RESTART_AFTER_MS });
    await startWindowManager(x, folder, env).catch(() => {});
  });
}
