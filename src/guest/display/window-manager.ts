import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../base/deadline.ts";
import { workspaceCount } from "../../base/settings/workspaces.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { requireProgram, startChild, startFailure } from "../children.ts";
import { RestartingProcess } from "../restarting-process.ts";
import { type Connection, unlessGone } from "./x11/connection.ts";

const bind = (button: string, event: string, ...actions: string[]) =>
  `<mousebind button="${button}" action="${event}">${actions.map((name) => `<action name="${name}"/>`).join("")}</mousebind>`;
const raise = (button: string) => bind(button, "Press", "Focus", "Raise");

/** With these the person reaches the workspaces that an agent may not use. Openbox counts from 1. */
function workspaceKeys(count: number): string {
  const key = (chord: string, action: string, to: number) =>
    `<keybind key="${chord}-${to}"><action name="${action}"><to>${to + 1}</to><follow>no</follow></action></keybind>`;
  return Array.from(
    { length: count },
    (_, to) => key("C-A", "GoToDesktop", to) + key("C-A-S", "SendToDesktop", to),
  ).join("");
}

// No root menu, no wheel over the desktop and few shortcuts: whatever the manager takes, an app does not get.
const configFor = (allowed: number[] | undefined) => `<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus><focusNew>yes</focusNew><followMouse>no</followMouse></focus>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <theme><name>Clearlooks</name><titleLayout>LIMC</titleLayout><animateIconify>no</animateIconify></theme>
  <desktops><number>${workspaceCount(allowed)}</number><firstdesk>${(allowed?.[0] ?? 0) + 1}</firstdesk><popupTime>0</popupTime></desktops>
  <resistance><strength>0</strength><screen_edge_strength>0</screen_edge_strength></resistance>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"><dialog>none</dialog></action></keybind>
    ${allowed ? workspaceKeys(workspaceCount(allowed)) : ""}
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

/** The window that a running manager names in `_NET_SUPPORTING_WM_CHECK`. */
async function markerOf(x: Connection): Promise<number | undefined> {
  const [marker] = await x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK");
  return marker !== undefined && (await unlessGone(x.ask("GetGeometry", marker))) ? marker : undefined;
}

/**
 * Openbox announces itself before it handles events, and sleeps on those that came in between until another arrives:
 * an xterm that starts then waits 5 s. So it is asked something until it answers.
 */
async function awaitAnswer(x: Connection, signal: AbortSignal): Promise<boolean> {
  const window = x.createWindow();
  const request = await x.atom("_NET_REQUEST_FRAME_EXTENTS");
  const answered = async () => {
    x.client.SendClientMessage(x.root, window, request, 32, []);
    return (await x.numbers(window, "_NET_FRAME_EXTENTS")).length > 0;
  };
  return (await until(answered, { ms: 20_000, every: 5, signal })) ?? false;
}

/** Starts openbox, unless the display already has a manager, and starts it again if it dies. */
export function startWindowManager(
  x: Connection,
  { folders: { runtime: folder }, workspaces }: DesktopSpec,
  env: Record<string, string>,
): Promise<RestartingProcess> {
  const config = join(folder, "openbox.xml");
  writeFileSync(config, configFor(workspaces));
  return RestartingProcess.start(async () => {
    if (await markerOf(x)) return { ended: new Promise(() => {}) };
    const argv = [requireProgram("openbox"), "--config-file", config, "--sm-disable"];
    // It reloads its compose table at each keymap change, which takes 40 ms unless the table is empty.
    const openbox = await startChild(argv, { env: { ...env, XCOMPOSEFILE: "/dev/null", XDG_CACHE_HOME: folder } });
    const { promise: ended, resolve } = Promise.withResolvers<unknown>();
    openbox.exited.then(resolve);
    const over = new AbortController();
    ended.then(() => over.abort(startFailure("openbox", openbox)));
    if (!(await awaitAnswer(x, over.signal))) throw startFailure("openbox", openbox);
    // The X server reports the marker's destruction before it answers any later request. The process's exit comes later.
    const marker = await markerOf(x);
    ended.then(x.onEvent(({ name, wid }) => name === "DestroyNotify" && wid === marker && resolve(name)));
    return { ended };
  });
}
