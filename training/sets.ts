// The icon sets, split into those for training, for tuning and for the test. They are fetched into .tools/.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import sharp, { type Sharp } from "sharp";
import { type Truth, truthOf } from "./names.ts";
import SPLITS from "./splits.json" with { type: "json" };

export const WORK = join(import.meta.dirname, "../.tools/icon-training-1");

export type Split = keyof typeof SPLITS;

export interface SetIcon extends Truth {
  set: string;
  name: string;
  /** The attributes and content of an `<svg>`, drawn in `currentColor` unless it is coloured. */
  svg?: { viewBox: string; body: string };
  /** A PNG or SVG file's picture. */
  picture?: () => Sharp | Promise<Sharp>;
  coloured: boolean;
}

const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: WORK, stdio: "ignore" });

function iconify(set: string, version: string): Omit<SetIcon, keyof Truth>[] {
  const folder = join(WORK, "node_modules/@iconify-json", set);
  if (!existsSync(folder)) run(process.execPath, "add", "--ignore-scripts", `@iconify-json/${set}@${version}`);
  const read = (name: string) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const { icons, aliases = {}, ...defaults } = read("icons.json");
  const coloured = read("info.json").palette;
  const plain = Object.keys(aliases).filter((alias) => Object.keys(aliases[alias]).length === 1);
  const byParent = Map.groupBy(plain, (alias) => aliases[alias].parent);
  return Object.keys(icons).map((name) => {
    const { left = 0, top = 0, width = 16, height = 16, body } = { ...defaults, ...icons[name] };
    const svg = { viewBox: `${left} ${top} ${width} ${height}`, body };
    return { set, name: [name, ...(byParent.get(name) ?? [])].join(" "), svg, coloured };
  });
}

function debian(name: string): string {
  if (!existsSync(join(WORK, name))) {
    run("apt-get", "download", name);
    run("dpkg", "--extract", readdirSync(WORK).find((file) => file.startsWith(`${name}_`)) ?? "", name);
  }
  return join(WORK, name);
}

const filesIn = (set: string, folder: string, prefix = "") =>
  readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && file.name.startsWith(prefix))
    .map(({ name }) => join(folder, name))
    .sort()
    .map((path) => {
      const name = basename(path).slice(prefix.length, -".png".length);
      return { set, name, picture: () => sharp(path), coloured: true };
    });

/** The sets that Iconify does not have. */
const OTHERS = {
  fugue(version: string) {
    const folder = join(WORK, `fugue-icons-${version}/fugue_icons/static`);
    if (!existsSync(folder)) {
      run("pip", "download", "--no-deps", `fugue-icons==${version}`);
      run("tar", "xf", `fugue-icons-${version}.tar.gz`);
    }
    const places = JSON.parse(readFileSync(join(folder, "fugue-icons.json"), "utf8"));
    let sheet: Promise<Buffer> | undefined;
    return Object.keys(places)
      .sort()
      .map((name) => {
        const [left, top] = places[name];
        const picture = async () => {
          sheet ??= sharp(join(folder, "fugue-icons.png")).raw().toBuffer();
          const raw = { width: 1024, height: 896, channels: 4 } as const;
          return sharp(await sheet, { raw }).extract({ left, top, width: 16, height: 16 });
        };
        return {
          set: "fugue",
          name: name.replace(/^blue-/, "").replace(/--(?!plus)/, "-with-"),
          picture,
          coloured: true,
        };
      });
  },
  colibre() {
    const folder = debian("libreoffice-style-colibre");
    const zip = join(folder, "usr/share/libreoffice/share/config/images_colibre.zip");
    if (!existsSync(join(folder, "cmd"))) run("unzip", zip, "cmd/*", "-d", folder);
    return ["sc_", "lc_"].flatMap((size) => filesIn("colibre", join(folder, "cmd"), size));
  },
  breeze: () => filesIn("breeze", join(debian("breeze-icon-theme"), "usr/share/icons/breeze/actions/22")),
  oxygen: () => filesIn("oxygen", join(debian("oxygen-icon-theme"), "usr/share/icons/oxygen/base/22x22/actions")),
};

/** Each set of a split, with what its icons mean. */
export function* setsOf(split: Split, only?: string[]): Generator<SetIcon[]> {
  mkdirSync(WORK, { recursive: true });
  if (!existsSync(join(WORK, "package.json"))) writeFileSync(join(WORK, "package.json"), "{}");
  for (const [set, version] of Object.entries(SPLITS[split])) {
    if (only && !only.includes(set)) continue;
    yield (OTHERS[set]?.(version) ?? iconify(set, version)).flatMap((icon) => {
      const truth = truthOf(set, icon.name.split(" "));
      return truth ? [{ ...icon, ...truth, name: icon.name.split(" ")[0] }] : [];
    });
  }
}
