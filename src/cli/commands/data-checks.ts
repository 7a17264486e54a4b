import { Failure } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { configOf, examine } from "../../data/doctor.ts";
import { chooseTools } from "../../tools/catalog.ts";

/** Runs `--doctor` or `--print-config`, and resolves to the exit code. */
export async function checkData(doctor: boolean, printConfig: boolean, settings: Settings): Promise<number> {
  if (doctor && printConfig) throw new Failure("usage", "--doctor and --print-config do not go together", "Give one.");
  if (printConfig) {
    console.log(JSON.stringify(configOf(settings), null, 2));
    return 0;
  }
  const { ok, text } = await examine(settings, () => chooseTools(settings));
  console.log(text);
  return ok ? 0 : 1;
}
