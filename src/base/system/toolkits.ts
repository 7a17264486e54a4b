// GTK 2 and Java offer an accessibility tree only through a bridge, which is a package of its own.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";

export const JAVA_BRIDGE_JAR = "/usr/share/java/java-atk-wrapper.jar";

/** Debian keeps libraries in a folder for each architecture. */
const libraryFolders = (): string[] => [
  "/usr/lib",
  "/usr/lib64",
  ...(existsSync("/usr/lib") ? readdirSync("/usr/lib") : [])
    .filter((name) => name.includes("-linux-"))
    .map((name) => join("/usr/lib", name)),
];

const hasLibraries = (...names: string[]) =>
  libraryFolders().some((folder) => names.every((name) => existsSync(join(folder, name))));

export const hasGtk2 = (): boolean => hasLibraries("libgtk-x11-2.0.so.0");

export const hasGtk2Bridge = (): boolean =>
  hasLibraries("gtk-2.0/modules/libgail.so", "gtk-2.0/modules/libatk-bridge.so");

/** The library folder of the runtime that a `java` program belongs to. */
function javaLibraries(program: string | undefined): string | undefined {
  const real = program && existsSync(program) ? realpathSync(program) : "";
  return basename(real) === "java" ? join(real, "../../lib") : undefined;
}

/** Debian's runtimes have a link to the bridge. Any other would fail to start an app that is told to load it. */
export const hasJavaBridge = (program: string | undefined): boolean => {
  const folder = javaLibraries(program);
  return folder !== undefined && [join(folder, "libatk-wrapper.so"), JAVA_BRIDGE_JAR].every((path) => existsSync(path));
};

/** Whether a runtime has that link, whether or not the bridge is there. Headless runtimes have none. */
export function takesJavaBridge(program: string | undefined): boolean {
  const folder = javaLibraries(program);
  return folder !== undefined && existsSync(folder) && readdirSync(folder).includes("libatk-wrapper.so");
}
