import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { RUN_VARIABLE } from "../../base/system/processes.ts";
import { hasGtk2Bridge } from "../../base/system/toolkits.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { outputOf } from "../children.ts";
import { soundEnvironment } from "../sound/environment.ts";

/** Keeps every toolkit on X11, with its accessibility bridge on and no input method or portal in between. */
const TOOLKITS = {
  XDG_SESSION_TYPE: "x11",
  GDK_BACKEND: "x11",
  QT_QPA_PLATFORM: "xcb",
  SDL_VIDEODRIVER: "x11",
  CLUTTER_BACKEND: "x11",
  MOZ_ENABLE_WAYLAND: "0",
  ELECTRON_OZONE_PLATFORM_HINT: "x11",
  // A snap's start script would otherwise find the person's compositor by its socket.
  DISABLE_WAYLAND: "1",
  GTK_USE_PORTAL: "0",
  // Software OpenGL is several times slower than drawing directly.
  GSK_RENDERER: "cairo",
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
  GNOME_ACCESSIBILITY: "1",
  ACCESSIBILITY_ENABLED: "1",
};

/** The environment of the guest's children, less the display and the bus, which do not exist yet. */
export async function baseEnvironment(spec: DesktopSpec): Promise<Record<string, string>> {
  const { environment, folders, run } = spec;
  const runtime = join(folders.runtime, "xdg");
  mkdirSync(runtime, { recursive: true, mode: 0o700 });
  const built: Record<string, string> = {
    ...TOOLKITS,
    // GTK 2 complains of a module that is missing, and GTK 3 of these two in GTK_MODULES, which it also reads.
    ...(hasGtk2Bridge() && { GTK2_MODULES: "gail:atk-bridge" }),
    ...environment,
    ...soundEnvironment(spec),
    [RUN_VARIABLE]: run,
    XDG_RUNTIME_DIR: runtime,
    // A browser that an app starts must not find the person's profile, or it opens on their screen.
    CHROME_CONFIG_HOME: folders.profile,
    // The same for LibreOffice, which would expand a `$` in this.
    UserInstallation: pathToFileURL(join(folders.profile, "libreoffice")).href.replaceAll("$", "%24"),
  };
  if ((await outputOf(["locale", "charmap"], built)) === "UTF-8") return built;
  // Without a UTF-8 locale that is installed, terminals drop what is not Latin-1.
  return { ...Object.fromEntries(Object.entries(built).filter(([name]) => !name.startsWith("LC_"))), LANG: "C.UTF-8" };
}
