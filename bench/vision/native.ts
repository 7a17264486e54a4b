// Captures desktop apps, with truth from AT-SPI, and terminals, whose truth is the text that they were given.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../../src/base/deadline.ts";
import { isCaptured, pictureOf, type Screen, saveScreen, type Truth } from "./screens.ts";

const LICENCES = "/usr/share/common-licenses";
const PAINT_MS = 2500;
const [COLUMNS, ROWS, BORDER] = [110, 40, 2];

const APPS: [name: string, command: string[], heldOut?: boolean][] = [
  ["mousepad", ["mousepad", `${LICENCES}/BSD`]],
  ["mousepad-preferences", ["mousepad", "--preferences"]],
  ["gtk3-widgets", ["gtk3-widget-factory"]],
  ["gtk3-application", ["gtk3-demo-application"]],
  ["featherpad", ["featherpad", "/usr/share/base-files/motd"], true],
  ["gtk3-demo", ["gtk3-demo"], true],
];

const TERMINALS: [name: string, options: string, shell: string, heldOut?: boolean][] = [
  ["xterm-light", "-bg white -fg black", "ls -l /usr/bin"],
  ["xterm-scalable", "-bg black -fg gray90 -fa Monospace -fs 10", "df -h /; head -5 /etc/passwd; cp --help"],
  ["xterm-dark", "-bg black -fg gray90", "tar --help", true],
];

function gridTruth(lines: string[], width: number, height: number): Truth {
  const [across, down] = [(width - 2 * BORDER) / COLUMNS, (height - 2 * BORDER) / ROWS];
  const words = lines.flatMap((line, row) =>
    [...line.matchAll(/\S+/g)].map(({ 0: text, index }) => ({
      text,
      box: [BORDER + index * across, BORDER + row * down, text.length * across, down] as Truth["icons"][0],
    })),
  );
  return { words, icons: [], cut: [] };
}

export async function captureNative(env: NodeJS.ProcessEnv): Promise<void> {
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { env, encoding: "utf8" });
  const capture = async (
    screen: Omit<Screen, keyof Truth>,
    [program = "", ...args]: string[],
    truthOf: (window: string) => Truth,
  ) => {
    if (isCaptured(screen.name)) return;
    const app = spawn(program, args, { env, stdio: "ignore" });
    try {
      await sleep(PAINT_MS);
      const window = run("xdotool", "getactivewindow").trim();
      run("scrot", "--overwrite", pictureOf(screen.name));
      const truth = truthOf(window);
      run("xdotool", "type", "q3");
      await sleep(500);
      run("scrot", "--overwrite", pictureOf(screen.name, "changed"));
      saveScreen({ ...screen, ...truth });
    } finally {
      app.kill("SIGKILL");
    }
  };
  for (const [name, command, heldOut = false] of APPS) {
    const truthOf = () => JSON.parse(run("/usr/bin/python3", join(import.meta.dirname, "atspi-truth.py")));
    await capture({ name, kind: "native", heldOut }, command, truthOf);
  }
  for (const [name, options, shell, heldOut = false] of TERMINALS) {
    const file = join(env.HOME as string, name);
    writeFileSync(file, run("sh", "-c", `(${shell}) | expand | cut -c1-${COLUMNS - 1} | head -${ROWS - 1}`));
    const command = ["xterm", ...options.split(" "), "-geometry", `${COLUMNS}x${ROWS}+0+0`, "-e", "cat", file, "-"];
    await capture({ name, kind: "terminal", heldOut }, command, (window) => {
      const [, width, height] = /(\d+)x(\d+)/.exec(run("xdotool", "getwindowgeometry", window)) ?? [];
      return gridTruth(readFileSync(file, "utf8").split("\n"), Number(width), Number(height));
    });
  }
}
