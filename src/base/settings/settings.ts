import { Failure, quote } from "../errors.ts";
import { formatHost, HOST_FORMS, parseHost } from "../hosts.ts";
import { nearMiss } from "../near-miss.ts";
import { configPath, readConfig } from "./config-file.ts";
import { type Folders, foldersFor } from "./folders.ts";
import { checkVariables } from "./variables.ts";
import { MAX_WORKSPACES, parseWorkspaces } from "./workspaces.ts";

interface Kind<T> {
  expected: string;
  isSwitch?: boolean;
  isPath?: boolean;
  isList?: boolean;
  options?: string[];
  read(text: string): T | undefined;
}

const text: Kind<string> = { expected: "text", read: (value) => value };

const pathname: Kind<string> = { ...text, expected: "a path", isPath: true };

export const readSwitch = (value: string): boolean | undefined =>
  /^(1|true|yes|on)$/i.test(value) ? true : /^(0|false|no|off)$/i.test(value) ? false : undefined;

const toggle: Kind<boolean> = { expected: "1/0, true/false, yes/no or on/off", isSwitch: true, read: readSwitch };

const choice = <const T extends string>(...options: T[]): Kind<T> => ({
  expected: `one of ${options.join(", ")}`,
  options,
  read: (value) => options.find((option) => option === value.toLowerCase()),
});

const range = (least: number, most: number, whole: boolean): Kind<number> => ({
  expected: `a ${whole ? "whole " : ""}number from ${least} to ${most}`,
  read(value) {
    const number = /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : Number.NaN;
    return number >= least && number <= most && (!whole || Number.isInteger(number)) ? number : undefined;
  },
});

const matching = (pattern: RegExp, expected: string): Kind<string> => ({
  expected,
  read: (value) => (pattern.test(value) ? value : undefined),
});

const list: Kind<string[]> = {
  expected: "a comma list",
  isList: true,
  read: (value) => value.split(/[\s,]+/).filter(Boolean),
};

const hosts: Kind<string[]> = {
  expected: `a comma list of hosts such as ${HOST_FORMS}`,
  isList: true,
  read(value) {
    const parsed = list.read(value)?.map(parseHost);
    return parsed?.every((host) => host !== undefined) ? parsed.map(formatHost) : undefined;
  },
};

const workspaces: Kind<number[]> = {
  expected: `workspaces from 0 to ${MAX_WORKSPACES - 1}, such as 0,2 or 1-3`,
  isList: true,
  read: parseWorkspaces,
};

const image = matching(/^\w[\w.:/@-]*$/, "an image's name, such as debian:bookworm-slim");

const objectName = (most: number) =>
  matching(
    new RegExp(`^[a-z0-9]([a-z0-9.-]{0,${most - 2}}[a-z0-9])?$`),
    `a name of up to ${most} small letters, digits and hyphens`,
  );

const setting = <T, const Fallback extends T | undefined>(kind: Kind<T>, fallback: Fallback, help: string) => ({
  kind,
  fallback,
  help,
});

/** Each is a flag (`--max-instances`), a variable (`GLOVEBOX_MAX_INSTANCES`) and a key in `config.json`. */
export const SETTINGS = {
  home: setting(pathname, undefined, "Keep all state under this folder"),
  vision: setting(choice("auto", "none", "basic", "local"), "auto", "How pixels are read"),
  host_display: setting(
    matching(/^[\w.-]*:\d{1,5}(\.\d+)?$/, "an X display such as :0"),
    undefined,
    "The display on which instance windows appear",
  ),
  headless: setting(toggle, undefined, "Show no window for instances"),
  browser: setting(text, undefined, "The command of the browser to use; else the first installed one that runs"),
  cleanup_on_exit: setting(toggle, false, "Close this server's instances when it ends"),
  max_instances: setting(range(1, 256, true), 16, "How many instances may run"),
  tess_lang: setting(matching(/^\w+(\+\w+)*$/, "languages such as deu+eng"), undefined, "OCR languages"),
  ocr_scale: setting(range(1, 4, false), 2, "How much text is enlarged for OCR"),
  vision_service: setting(toggle, true, "Read pixels in the shared vision service"),
  vision_socket: setting(pathname, undefined, "The vision service's socket"),
  vision_idle_min: setting(range(0.01, 10080, false), 15, "Idle minutes after which the vision service exits"),
  vision_device: setting(choice("cpu", "auto", "cuda", "webgpu"), "cpu", "Where the local vision models run"),
  vision_icons: setting(choice("shapes", "omniparser"), "shapes", "What finds icons in local vision"),
  vision_caption_ms: setting(range(0, 30000, true), 0, "How long a parse may spend on naming icons in local vision"),
  models: setting(pathname, undefined, "The folder that holds the local vision models"),
  pin_models: setting(toggle, true, "Download only the very model files that this release names"),
  isolation: setting(
    choice("display", "sandbox", "container", "kubernetes"),
    "display",
    "How instances are kept apart",
  ),
  allow: setting(hosts, undefined, "The hosts that a sandbox, container or pod may reach"),
  container_engine: setting(choice("podman", "docker"), undefined, "What runs containers; else the first installed"),
  container_base: setting(image, "debian:bookworm-slim", "The image that `install --container` builds on"),
  container_image: setting(image, "localhost/glovebox:1", "The image of new containers"),
  container_memory_mb: setting(range(256, 1_048_576, true), 4096, "A container's memory limit"),
  container_processes: setting(
    range(128, 1_000_000, true),
    2048,
    "How many processes and threads a container may have",
  ),
  sound: setting(toggle, false, "Give each instance a sound output of its own, for the live view and videos"),
  workspaces: setting(workspaces, undefined, "The only workspaces that an agent may use, such as 0,2 or 1-3"),
  kubernetes_config: setting(
    pathname,
    undefined,
    "The kubeconfig; else `KUBECONFIG`, `~/.kube/config` or the service account",
  ),
  kubernetes_context: setting(text, undefined, "The kubeconfig's context; else its current one"),
  kubernetes_namespace: setting(objectName(63), undefined, "The namespace of pods; else the context's"),
  kubernetes_owner: setting(
    objectName(53),
    undefined,
    "Whose pods and homes these are; else a random name that is kept",
  ),
  kubernetes_image: setting(
    image,
    "localhost/glovebox-computer",
    "The image of pods, built from `deploy/Containerfile`",
  ),
  kubernetes_runtime_class: setting(objectName(253), undefined, "The `runtimeClassName` of pods"),
  kubernetes_cpu: setting(range(0.001, 256, false), 0.25, "The cores that a pod requests"),
  kubernetes_cpu_limit: setting(range(0.1, 256, false), 2, "The most cores that a pod may use"),
  kubernetes_memory_mb: setting(range(256, 1_048_576, true), 2048, "A pod's memory, as its request and its limit"),
  kubernetes_storage_gb: setting(range(1, 16_384, true), 5, "The size of a pod's home, and of its `/tmp`"),
  kubernetes_storage_class: setting(
    objectName(253),
    undefined,
    "The storage class of named homes; else the cluster's default",
  ),
  kubernetes_idle_min: setting(range(0.05, 10_080, false), 60, "Minutes without use after which a pod ends"),
  kubernetes_pool: setting(range(0, 256, true), 0, "How many pods are kept warm"),
  kubernetes_open_network: setting(toggle, false, "Accept a cluster that enforces no network policy"),
  pass_env: setting(list, undefined, "Extra environment variables that apps get"),
  private_home: setting(toggle, false, "Give each instance a home folder of its own"),
  trace: setting(toggle, false, "Keep the screen after each step, for `glovebox trace`"),
  trace_mb: setting(range(0.01, 10_000, false), 100, "How many megabytes of screens one run's trace keeps"),
  flows_dir: setting(pathname, undefined, "The folder of saved flows; else `flows`, beside config.json"),
  debug: setting(toggle, false, "Log each call, its stages and every dropped error, to stderr and the instance's log"),
  root: setting(pathname, undefined, "The folder of the data toolset"),
  max_output_bytes: setting(range(1, 1e12, true), 256_000, "The largest result of a data tool"),
  max_search_file_bytes: setting(range(1, 1e12, true), 1_048_576, "The largest file that a data tool reads"),
  search_budget: setting(range(-1e9, 1e9, true), 100, "How many searches a data server answers; 0 or less is no limit"),
  min_cell: setting(range(0, 1e9, true), 5, "Data tools hide counts of matches and rows below this"),
  min_file_rows: setting(range(0, 1e9, true), 0, "Data tools refuse files with fewer rows or lines"),
  redact_filenames: setting(toggle, false, "Have glovebox_list show hashes in place of names"),
  audit_log: setting(pathname, undefined, "A file to which each call of a data tool is added"),
  tools: setting(list, undefined, "The toolsets and tools to offer"),
};

export type SettingName = keyof typeof SETTINGS;
type Value<S> = S extends { kind: Kind<infer T>; fallback: infer F }
  ? F extends undefined
    ? T | undefined
    : T
  : never;
type Values = { [Name in SettingName]: Value<(typeof SETTINGS)[Name]> };
export type Settings = Values & {
  folders: Folders;
  /** What was odd but harmless, such as a key that this release does not know. */
  warnings: string[];
};

export const SETTING_NAMES = Object.keys(SETTINGS).filter((name): name is SettingName => name in SETTINGS);

export const flagOf = (name: string): string => name.replaceAll("_", "-");
export const variableOf = (name: string): string => `GLOVEBOX_${name.toUpperCase()}`;

/** The value from the first source that gives one. */
function read<T>(name: SettingName, kind: Kind<T>, sources: [label: string, value: unknown][]): T | undefined {
  for (const [label, raw] of sources) {
    const nested = typeof raw === "object" && raw !== null && !(Array.isArray(raw) && kind.isList);
    const written = nested ? undefined : String(raw ?? "").trim();
    if (written === "") continue;
    const value = written === undefined ? undefined : kind.read(written);
    if (value !== undefined) return value;
    throw new Failure("usage", `${label} is ${quote(raw)}`, `Set ${variableOf(name)} to ${kind.expected}.`);
  }
  return undefined;
}

export function loadSettings(flags: Partial<Record<SettingName, unknown>> = {}, env = process.env): Settings {
  const given = (name: SettingName): [string, unknown][] => [
    [`--${flagOf(name)}`, flags[name]],
    [variableOf(name), env[variableOf(name)]],
  ];
  const { config } = foldersFor(read("home", pathname, given("home")));
  const path = configPath(config);
  const saved = readConfig(config);
  const settingOf = (name: SettingName) => {
    const { kind, fallback } = SETTINGS[name];
    return read<unknown>(name, kind, [...given(name), [`"${name}" in ${path}`, saved[name]]]) ?? fallback;
  };
  // The types cannot follow each name to its own kind through a loop.
  const values = Object.fromEntries(SETTING_NAMES.map((name) => [name, settingOf(name)])) as Values;
  const warnings = Object.keys(saved)
    .filter((key) => !Object.hasOwn(SETTINGS, key))
    .map((key) => {
      const unknown = `${path} has the unknown key ${quote(key)}`;
      // Ignoring a misspelt `isolation` would leave somebody less protected than they believe.
      const meant = nearMiss(key, SETTING_NAMES);
      if (meant) throw new Failure("usage", unknown, `Did you mean "${meant}"?`);
      return `${unknown}, which is ignored`;
    });
  warnings.unshift(...checkVariables(env, SETTING_NAMES.map(variableOf)));
  return { ...values, folders: { ...foldersFor(values.home), config }, warnings };
}
