import { existsSync, readdirSync } from "node:fs";
import { hasBrowser } from "./browsers.ts";
import { findProgram } from "./programs.ts";
import { findPulseAudio } from "./pulseaudio.ts";
import { hasGtk2, hasGtk2Bridge, hasJavaBridge, takesJavaBridge } from "./toolkits.ts";

/** at-spi2-core's file that lets an accessibility bus start the registry of apps. */
export const ATSPI_REGISTRY_SERVICE = "/usr/share/dbus-1/accessibility-services/org.a11y.atspi.Registry.service";

export const PACKAGERS = ["apt-get", "dnf", "pacman", "zypper"] as const;
export type Packager = (typeof PACKAGERS)[number];

export interface Need {
  purpose: string;
  present(): boolean;
  /** It is neither installed nor missed unless the chosen runtime requires it. */
  onlyIfRequired?: boolean;
  /** One command needs it. It is not installed unasked, and its absence is no problem. */
  optional?: boolean;
  /** It is neither installed nor missed unless this holds. */
  onlyWhere?(): boolean;
  /** The packages that hold it, in the order of PACKAGERS. */
  packages: [string, string, string, string];
}

const program = (name: string) => () => findProgram(name) !== undefined;
const everywhere = (name: string): Need["packages"] => [name, name, name, name];

const hasFonts = () =>
  existsSync("/usr/share/fonts") &&
  readdirSync("/usr/share/fonts", { recursive: true }).some((name) => /\.(ttf|otf|ttc)$/i.test(String(name)));

/** What glovebox takes from the system: `status` reports it, `check` explains it and `install` gets it. */
export const NEEDS: Record<string, Need> = {
  Xvfb: {
    purpose: "displays without a window",
    present: program("Xvfb"),
    packages: ["xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb", "xorg-x11-server-Xvfb"],
  },
  Xephyr: {
    purpose: "displays in a window",
    present: program("Xephyr"),
    packages: ["xserver-xephyr", "xorg-x11-server-Xephyr", "xorg-server-xephyr", "xorg-x11-server-extra"],
  },
  openbox: {
    purpose: "the window manager",
    present: program("openbox"),
    packages: everywhere("openbox"),
  },
  "dbus-daemon": {
    purpose: "each instance's own D-Bus buses",
    present: program("dbus-daemon"),
    packages: ["dbus", "dbus-daemon", "dbus", "dbus-1-daemon"],
  },
  "xdg-open": {
    purpose: "open_file without an app",
    // It tells a file's type with one of these, and Debian's package depends on neither.
    present: () => program("xdg-open")() && (program("file")() || program("mimetype")()),
    packages: everywhere("xdg-utils file"),
  },
  xterm: { purpose: "visible commands", present: program("xterm"), packages: everywhere("xterm") },
  "at-spi2-core": {
    purpose: "the controls of native apps",
    present: () => existsSync(ATSPI_REGISTRY_SERVICE),
    packages: everywhere("at-spi2-core"),
  },
  // Only Debian's and Ubuntu's packages of these two are known.
  "gtk2-bridge": {
    purpose: "the controls of GTK 2 apps",
    present: hasGtk2Bridge,
    onlyWhere: () => program("apt-get")() && hasGtk2(),
    packages: everywhere("libatk-adaptor libgail-common"),
  },
  "java-bridge": {
    purpose: "the controls of Java apps",
    present: () => hasJavaBridge(findProgram("java")),
    onlyWhere: () => program("apt-get")() && takesJavaBridge(findProgram("java")),
    packages: everywhere("libatk-wrapper-java libatk-wrapper-java-jni"),
  },
  bwrap: {
    purpose: "sandbox isolation",
    present: program("bwrap"),
    onlyIfRequired: true,
    packages: everywhere("bubblewrap"),
  },
  "container-engine": {
    purpose: "container isolation",
    present: () => program("podman")() || program("docker")(),
    onlyIfRequired: true,
    packages: ["podman uidmap fuse-overlayfs", "podman", "podman", "podman"],
  },
  pulseaudio: {
    purpose: "GLOVEBOX_SOUND",
    present: () => findPulseAudio() !== undefined,
    onlyIfRequired: true,
    // With apt it is unpacked and not installed. The second package lets programs that use ALSA reach it.
    packages: [
      "pulseaudio",
      "pulseaudio alsa-plugins-pulseaudio",
      "pulseaudio alsa-plugins",
      "pulseaudio alsa-plugins-pulse",
    ],
  },
  ffmpeg: {
    purpose: "`glovebox video`",
    present: program("ffmpeg"),
    optional: true,
    packages: ["ffmpeg", "ffmpeg-free", "ffmpeg", "ffmpeg"],
  },
  fonts: {
    purpose: "text in apps and pages",
    present: hasFonts,
    packages: [
      "fonts-dejavu-core fonts-liberation fonts-noto-color-emoji",
      "dejavu-sans-fonts dejavu-sans-mono-fonts liberation-sans-fonts",
      "ttf-dejavu ttf-liberation",
      "dejavu-fonts liberation-fonts",
    ],
  },
  browser: {
    purpose: "web pages",
    present: () => hasBrowser({ confined: false }),
    packages: everywhere("chromium"),
  },
};
