// Where the harnesses' instances run. Each place has what is done `outside` the enclosure first, and `start`s inside it.
import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { buildImageWith, must, STORE, storageIn } from "../support/containers.ts";
import { startHost } from "../support/host.ts";
import { ASIDE, enclosed } from "./enclosure.ts";

/** Copies a folder of a name's profile, from where this isolation keeps it. */
const profileCopier =
  (isolation, below = "") =>
  (home, name, folder, copy) => {
    const named = join(home.env.GLOVEBOX_HOME, "profiles/v1", isolation, "named");
    const own = readdirSync(named).find((one) => one.startsWith(`${name}-`) && !one.includes("."));
    const from = join(named, own, below, folder);
    for (const file of readdirSync(from).filter((one) => /^(cookies|preferences$)/i.test(one)))
      cpSync(join(from, file), join(copy, file));
  };

const PLACES = {
  display: { start: () => ({ settings: {}, copyProfile: profileCopier("display") }) },
  xephyr: {
    async start() {
      const host = await startHost();
      return { settings: host.settings, host, copyProfile: profileCopier("display") };
    },
  },
  sandbox: {
    start: (allow) => ({
      settings: { GLOVEBOX_ISOLATION: "sandbox", GLOVEBOX_ALLOW: allow },
      copyProfile: profileCopier("sandbox", ".glovebox"),
    }),
  },
  container: {
    // The engine notes process ids and locks there, and the enclosure's are not the machine's.
    hides: ["/run", "/dev/shm"],
    outside: () => buildImageWith("faults", "firefox-esr", "python3-gi gir1.2-gtk-3.0"),
    start(allow, built) {
      const storage = storageIn(join(ASIDE, "containers"));
      const images = `[storage.options]\nadditionalimagestores = ["${STORE}/images"]\n`;
      appendFileSync(storage.CONTAINERS_STORAGE_CONF, images);
      const podman = (...args) => must(["podman", "--runtime=runc", ...args], storage);
      const containers = async () => (await podman("ps", "--all", "--format={{.Names}}")).split("\n").filter(Boolean);
      return {
        settings: { ...built, ...storage, GLOVEBOX_ALLOW: allow },
        containers,
        async copyProfile(_, name, folder, copy) {
          const container = (await containers()).find((one) => one.includes(`-${name}-`));
          await podman("cp", `${container}:/glovebox/home/.glovebox/${folder}/.`, copy);
        },
        close: () => podman("rm", "--all", "--force", "--time=0"),
      };
    },
  },
};

/** Runs a harness in an enclosure, with its instances in the place that `options.where` names. */
export async function* runIn(module, { where = "display", ...options }, diskMb = 384) {
  const place = PLACES[where];
  if (!place) throw new Error(`There is no place ${where}. Use one of: ${Object.keys(PLACES).join(", ")}`);
  yield* enclosed(module, { ...options, place: { where, built: await place.outside?.() } }, diskMb, place.hides);
}

/** `allow` is the host of the ledgers' server. */
export const startPlace = ({ where, built }, allow) => PLACES[where].start(allow, built);
