// The stores of this document's origin. A `name` of null stands for all of a store's items.
import type { Store } from "../../protocol/devtools.ts";

type PageStore = Exclude<Store, "cookies">;

const areaOf = (store: PageStore) => (store === "local" ? localStorage : sessionStorage);

/** Undefined where the page may not use the store. */
async function namesIn(store: PageStore, only: string | null): Promise<string[] | undefined> {
  try {
    const names =
      store === "indexeddb"
        ? (await indexedDB.databases()).map(({ name = "" }) => name)
        : Array.from({ length: areaOf(store).length }, (_, at) => areaOf(store).key(at) ?? "");
    return names.filter((name) => only === null || name === only).sort();
  } catch (cause) {
    if (cause instanceof DOMException) return undefined;
    throw cause;
  }
}

export async function listStorage(store: PageStore, only: string | null, maxValue: number) {
  return (await namesIn(store, only))?.map((name) => {
    const value = store === "indexeddb" ? undefined : (areaOf(store).getItem(name) ?? "");
    return { name, length: value?.length, value: only === null ? undefined : value?.slice(0, maxValue) };
  });
}

/** Returns the name of the browser's refusal, if it refuses. */
export function setStorage(store: PageStore, name: string, value: string): string | undefined {
  try {
    areaOf(store).setItem(name, value);
    return undefined;
  } catch (cause) {
    if (cause instanceof DOMException) return cause.name;
    throw cause;
  }
}

/** `held` counts the databases whose deletion waits for a page to close them. */
export async function clearStorage(store: PageStore, only: string | null) {
  const remove = (name: string) =>
    new Promise<boolean>((resolve, reject) => {
      if (store !== "indexeddb") return resolve(areaOf(store).removeItem(name) ?? true);
      const request = indexedDB.deleteDatabase(name);
      request.onsuccess = () => resolve(true);
      request.onblocked = () => resolve(false);
      request.onerror = () => reject(request.error);
    });
  const done = await Promise.all((await namesIn(store, only))?.map(remove) ?? []);
  const cleared = done.filter(Boolean).length;
  return { cleared, held: done.length - cleared };
}
