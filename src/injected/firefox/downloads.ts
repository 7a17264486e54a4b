// Firefox's own list of downloads. BiDi tells only those that a navigation began, and only in recent versions.
import { gecko } from "./gecko.ts";

export interface DownloadEvents {
  downloadStarted: { id: string; url: string; path: string };
  downloadEnded: { id: string; state: "completed" | "failed"; path: string };
}

interface Download {
  source: { url: string };
  target: { path: string };
  succeeded: boolean;
  canceled: boolean;
  error: unknown;
}

interface Downloads {
  ALL: string;
  getList(kind: string): Promise<{ addView(view: object): Promise<void> }>;
}

export async function watchDownloads(
  emit: <Name extends keyof DownloadEvents>(name: Name, params: DownloadEvents[Name]) => void,
): Promise<void> {
  const { Downloads } = gecko.ChromeUtils.importESModule<{ Downloads: Downloads }>(
    "resource://gre/modules/Downloads.sys.mjs",
  );
  const running = new WeakMap<Download, string>();
  let [lastId, isListed] = [0, false];
  const onDownloadChanged = (download: Download) => {
    const id = running.get(download);
    if (!id || !(download.succeeded || download.canceled || download.error)) return;
    running.delete(download);
    emit("downloadEnded", { id, state: download.succeeded ? "completed" : "failed", path: download.target.path });
  };
  const onDownloadAdded = (download: Download) => {
    // A new view is first told of those that are there already.
    if (!isListed) return;
    const id = String(++lastId);
    running.set(download, id);
    emit("downloadStarted", { id, url: download.source.url, path: download.target.path });
    onDownloadChanged(download);
  };
  await (await Downloads.getList(Downloads.ALL)).addView({ onDownloadAdded, onDownloadChanged });
  isListed = true;
}
