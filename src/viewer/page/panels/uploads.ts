import { byId, notify, plain } from "../dom.ts";
import type { View } from "../view.ts";

const MAX_FILES = 100;

/** Resolves to the name that the file got. Only XMLHttpRequest tells how far an upload has come. */
function put(path: string, file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const fail = () => reject(new Error("It could not be read, or did not arrive whole."));
    request.upload.onprogress = ({ loaded, total }) =>
      loaded < total && notify(`Sending ${plain(file.name)}: ${Math.floor((100 * loaded) / total)}%`);
    request.onload = () => (request.status === 200 ? resolve(request.responseText) : fail());
    request.onerror = fail;
    request.open("PUT", path);
    request.send(file);
  });
}

/** Stages the files that are dropped on the page or picked with its button, in the instance that was then on show. */
export function acceptDrops(view: View, onStaged: () => void): void {
  const picker = byId("picker", HTMLInputElement);
  let queue = Promise.resolve();

  async function send(run: string, instance: number, files: File[]) {
    const names: string[] = [];
    const staged = () =>
      names.length ? `Staged in instance ${instance}: ${plain(names.join(", ")).slice(0, 300)}. ` : "";
    for (const file of files) {
      try {
        const { path } = await view.socket.request({ type: "upload", run, name: file.name, size: file.size });
        names.push(await put(path, file));
        onStaged();
      } catch (cause) {
        const rest = names.length + 1 < files.length ? ", nor were those after it" : "";
        return notify(
          `${staged()}${plain(file.name)} was not staged${rest}. ${cause instanceof Error ? cause.message : ""}`,
        );
      }
    }
    notify(staged());
  }

  function stage(files: File[]) {
    const listed = view.live?.listed;
    if (!view.controls) notify("This link is for watching only, so nothing was staged.");
    else if (!listed) notify("No running instance is on show, so nothing was staged.");
    else if (files.length > MAX_FILES) notify(`Nothing was staged: drop ${MAX_FILES} files at most.`);
    else if (files.length > 0) queue = queue.then(() => send(listed.run, listed.instance, files));
  }

  // Anywhere in the page, since a browser that is left to handle a drop leaves the page for the file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    const hasFiles = event.dataTransfer?.types.includes("Files") === true;
    document.body.classList.toggle("dropping", hasFiles && view.controls && view.live !== undefined);
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    const { items = [], files = [] } = event.dataTransfer ?? {};
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory))
      notify("Nothing was staged: a folder cannot be dropped. Drop its files, or an archive of it.");
    else stage([...files]);
  });
  byId("pick").onclick = () => picker.click();
  picker.onchange = () => {
    stage([...(picker.files ?? [])]);
    picker.value = "";
  };
}
