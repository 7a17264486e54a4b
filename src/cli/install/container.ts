import { spawnSync } from "node:child_process";
import containerfile from "../../../Containerfile" with { type: "text" };
import { Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { Engine } from "../../runtimes/container-engine.ts";
import { log } from "../command.ts";

/** Builds the image of `container` instances. The engine keeps what it has built, so a repeat is quick. */
export function installContainer(settings: Settings): void {
  const { container_image: image, container_base: base } = settings;
  const engine = new Engine(settings);
  log.start(`Building ${image} on ${base} with ${engine.name}`);
  const layers = engine.name === "podman" ? ["--layers"] : [];
  // The machine's network, so that its proxy or package mirror serves the build too.
  const flags = ["--network=host", ...layers, ...engine.limitFlags(), `--build-arg=BASE=${base}`];
  // From standard input, with no build folder: Docker from a snap sees neither our /tmp nor a hidden folder in the home.
  const [program = "", ...args] = engine.argv("build", ...flags, `--tag=${image}`, "-");
  if (spawnSync(program, args, { env: engine.env, input: containerfile, stdio: ["pipe", 2, 2] }).status !== 0) {
    const fix = `GLOVEBOX_CONTAINER_BASE must name an image with apt that ${engine.name} has or can pull. ${engine.fix}`;
    throw new Failure("backend", `${engine.name} could not build ${image}`, fix);
  }
  log.success(`Built ${image}. GLOVEBOX_ISOLATION=container uses it.`);
}
