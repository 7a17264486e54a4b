import type { StagedFile } from "../../../protocol/desktop.ts";
import { byId, make, notify, plain, report, setText } from "../dom.ts";
import type { View } from "../view.ts";
import { acceptDrops } from "./uploads.ts";

const EVERY_MS = 2000;
const UNITS = ["byte", "kilobyte", "megabyte", "gigabyte"];

function sizeOf(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(bytes || 1) / 3));
  const style = { style: "unit", unit: UNITS[power], unitDisplay: power ? "short" : "long" } as const;
  return (bytes / 1000 ** power).toLocaleString("en", { ...style, maximumSignificantDigits: 3 });
}

/** The staging folder of the instance on show. It is listed only while its panel is open. */
export function showFiles(view: View): void {
  const [panel, list] = [byId("staged", HTMLDetailsElement), byId("files")];
  let shown: { run?: string; files?: string } = {};
  let asking: string | undefined;

  async function download(run: string, name: string) {
    const { path } = await view.socket.request({ type: "download", run, name });
    Object.assign(make("a", ""), { href: path, download: "" }).click();
    notify(`Downloading ${plain(name)}`);
  }

  function rowOf(run: string, { name, bytes, is_dir, partial }: StagedFile) {
    const button = make("button", "file", plain(name));
    Object.assign(button, { disabled: is_dir || partial, ariaLabel: `Download ${plain(name)}` });
    button.onclick = () => download(run, name).catch(report);
    return make("li", "", button, make("small", "size", is_dir ? "folder" : partial ? "arriving" : sizeOf(bytes)));
  }

  async function refresh() {
    const run = view.live?.listed.run;
    if (!run || !panel.open || document.hidden || asking === run) return;
    asking = run;
    try {
      const { files, total } = await view.socket.request({ type: "listFiles", run });
      if (run !== shown.run) return;
      const rest = total > files.length ? `These are the newest ${files.length} of ${total}.` : "";
      setText("files-note", total ? rest : "Nothing yet. Drop a file on the screen to stage it.");
      if (JSON.stringify(files) !== shown.files) list.replaceChildren(...files.map((file) => rowOf(run, file)));
      shown.files = JSON.stringify(files);
    } catch (cause) {
      if (run === shown.run) setText("files-note", cause instanceof Error ? cause.message : "");
    } finally {
      if (asking === run) asking = undefined;
    }
  }

  view.onChange(() => {
    const run = view.live?.listed.run;
    panel.inert = !run;
    if (run === shown.run) return;
    shown = { run };
    list.replaceChildren();
    setText("files-note", "");
    refresh();
  });
  panel.ontoggle = refresh;
  setInterval(refresh, EVERY_MS);
  acceptDrops(view, () => {
    panel.open = true;
    refresh();
  });
}
