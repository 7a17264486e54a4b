import { rmSync } from "node:fs";
import { join } from "node:path";
import { pythonEnvironment } from "../../../support/outside.ts";

export async function streamlit({ port, folder }) {
  const python = pythonEnvironment(["streamlit==1.67.0"]);
  await Bun.write(join(folder, "hotel.txt"), "Hotel, 240 EUR");
  await Bun.write(join(folder, "taxi.txt"), "Taxi, 48 EUR");
  const flags = [
    // With an address, Streamlit does not ask the internet for the machine's own.
    "--server.address=127.0.0.1",
    `--server.port=${port}`,
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
  ];
  const reset = () => {
    for (const name of ["state.json", "sent.json"]) rmSync(join(folder, name), { force: true });
  };
  return {
    command: [python, "-m", "streamlit", "run", join(import.meta.dirname, "expenses.py"), ...flags],
    path: "/",
    reset,
  };
}
