// Starts a snap on the instance's display. snapd confines it to its own /tmp and to the visible folders of the home,
// and starts it only in a systemd scope that is named after it.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import { type Snap, userSystemdFolder } from "../../base/system/app-command.ts";
import { snapFolder } from "../../base/system/snap-folders.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { outputOf, requireProgram } from "../children.ts";

/** In the folder of a profile that is not kept. It holds the path of the instance's runtime folder. */
const TEMPORARY_MARK = "glovebox-temporary";

/** Makes a snap's folder for this instance, and returns it if it must be deleted when the instance ends. */
export function prepareSnapFolder(name: string, { profile, runtime }: DesktopSpec["folders"]): string | undefined {
  const folder = snapFolder(name, profile);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // An instance that was killed could not delete its own.
  for (const other of readdirSync(dirname(folder)).map((entry) => join(dirname(folder), entry))) {
    const owner = readIfPresent(join(other, TEMPORARY_MARK));
    if (owner && !existsSync(owner)) rmSync(other, { recursive: true, force: true });
  }
  if (!profile.startsWith(`${runtime}/`)) return undefined;
  writeFileSync(join(folder, TEMPORARY_MARK), runtime);
  return folder;
}

/** The rule of snapd's `home` interface. */
export function snapWarnings({ name }: Snap, files: string): string[] {
  if (!/^(\.|snap(\/|$))/.test(relative(homedir(), files))) return [];
  return [
    `The snap ${name} may be unable to read or write ${files}: most snaps reach only the folders of your home that are not hidden. For downloads and uploads, set GLOVEBOX_HOME to such a folder.`,
  ];
}

/** The command and environment with which `argv`, which starts a snap, runs on this instance. */
export async function asSnap(snap: Snap, argv: string[], env: Record<string, string>, profile: string) {
  const own = {
    // `snap run` would ask the instance's bus for a scope, and fail. The person's bus would open dialogs on their screen.
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    // From /tmp, `snap run` would copy the cookie over the one file that all of the person's snaps share.
    XAUTHORITY: join(snapFolder(snap.name, profile), "Xauthority"),
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR ?? "",
  };
  replaceFile(own.XAUTHORITY, env.XAUTHORITY && existsSync(env.XAUTHORITY) ? readFileSync(env.XAUTHORITY) : "");
  const systemd = userSystemdFolder();
  if (!systemd) return { argv, env: { ...env, ...own } };
  // `snap run` accepts the scope that it is started in. Only systemd-run, which makes that, sees the person's session.
  const systemdRun = requireProgram("systemd-run");
  // Newer versions expand `$NAME` in the command's words unless told not to, and older ones refuse the option.
  const expands = (await outputOf([systemdRun, "--help"], env)).includes("--expand-environment");
  const scope = [
    ...[systemdRun, "--user", "--scope", "--quiet", "--collect"],
    `--unit=snap.${snap.name}.${snap.app}-${randomUUID()}.scope`,
    ...(expands ? ["--expand-environment=no"] : []),
  ];
  return {
    argv: [...scope, "--", "env", ...Object.entries(own).map(([name, value]) => `${name}=${value}`), ...argv],
    env: { ...env, XDG_RUNTIME_DIR: systemd, DBUS_SESSION_BUS_ADDRESS: `unix:path=${systemd}/bus` },
  };
}
