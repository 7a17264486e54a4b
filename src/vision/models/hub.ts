// Downloads a file from Hugging Face: resumed where it stopped, checked against its hashes, installed by rename.

import { renameSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { digestOf, fileStats } from "./models.ts";
import type { PinnedFile } from "./sources.ts";

export interface HubFile {
  url: string;
  bytes: number;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  digest: string;
  /** The SHA-256 that this release expects, whatever the hub says. */
  pinned?: string;
}

const LARGEST_FILE = 2 ** 31;
const STALL_MS = 60_000;
const MAX_REDIRECTS = 5;
const TRIES_WITHOUT_PROGRESS = 3;
const LONGEST_RETRY_WAIT_MS = 30_000;
const BY_HAND = "set HF_ENDPOINT to a mirror, or put the files in a folder and set GLOVEBOX_MODELS to it.";

const endpoint = () => (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
const token = () => process.env.HF_TOKEN?.trim();

export const hubUrl = (repository: string, revision: string, path: string): string =>
  `${endpoint()}/${repository}/resolve/${revision}/${path}`;

/** The token goes to the hub alone, not to the store that it redirects to. `fetch` drops it on such a redirect too. */
function headersFor(url: string): Record<string, string> {
  const secret = new URL(url).origin === new URL(endpoint()).origin && token();
  if (secret && !/^[!-~]+$/.test(secret)) {
    throw new Failure("usage", "HF_TOKEN has a character that no token has", "Copy the token again, or unset it.");
  }
  return { "accept-encoding": "identity", ...(secret && { authorization: `Bearer ${secret}` }) };
}

function cannotDownload(url: string, cause: unknown): Failure {
  const first = cause instanceof Busy ? "Wait a while" : "Check the connection";
  return new Failure(
    "backend",
    `cannot download ${url}: ${messageOf(cause)}`,
    `${first} and run \`glovebox install local\` again, which resumes. Or ${BY_HAND}`,
  );
}

const asError = (cause: unknown): Error => (cause instanceof Error ? cause : new Error(messageOf(cause)));

/** An answer that may be different in a moment. */
class Busy extends Error {
  constructor(
    status: number,
    readonly waitMs: number,
  ) {
    super(`the server answered ${status}`);
  }
}

/** Throws what trying again cannot mend, and returns what it may. */
function refusalOrBusy({ status, headers }: Response, url: string): Busy {
  if (status >= 500 || status === 408 || status === 429) {
    return new Busy(status, Math.min(LONGEST_RETRY_WAIT_MS, Number(headers.get("retry-after")) * 1000 || 0));
  }
  if (status !== 404 && status !== 410) {
    const access = token() ? "Check that HF_TOKEN may read it" : "If it needs an account, set HF_TOKEN";
    throw new Failure(
      "refused",
      `the server refuses ${url}, with ${status}`,
      `${access}. A proxy may also refuse: ${BY_HAND}`,
    );
  }
  throw new Failure(
    "backend",
    `the server does not have ${url}: it answered ${status}`,
    `Upgrade glovebox, or ${BY_HAND}`,
  );
}

async function pauseAfter(trouble: Error, tries: number): Promise<void> {
  logDropped("downloading a model", trouble);
  await sleep(Math.max(300 * tries, trouble instanceof Busy ? trouble.waitMs : 0));
}

/** `url` is the file's, and `at` is where its redirects have led. */
async function head(url: string, at: string): Promise<Headers> {
  const request = { method: "HEAD", redirect: "manual", headers: headersFor(at) } as const;
  for (let tries = 1; ; tries++) {
    const response = await fetch(at, { ...request, signal: AbortSignal.timeout(STALL_MS) }).catch(asError);
    if (!(response instanceof Error) && response.status < 400) return response.headers;
    const trouble = response instanceof Error ? response : refusalOrBusy(response, url);
    if (tries === TRIES_WITHOUT_PROGRESS) throw cannotDownload(url, trouble);
    await pauseAfter(trouble, tries);
  }
}

const notPinned = (url: string, found: string) =>
  new Failure(
    "refused",
    `${url} is not the file that this release is pinned to: ${found}`,
    "Use another HF_ENDPOINT. GLOVEBOX_PIN_MODELS=0 takes any file that matches the server's own checksum.",
  );

/** With a pin, a file that the hub describes as another is refused before it is downloaded. */
export async function describeFile(url: string, pin?: PinnedFile): Promise<HubFile> {
  if (!URL.canParse(url)) throw new Failure("usage", `${url} is no address`, "Set HF_ENDPOINT to one with https://.");
  for (let at = url, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const headers = await head(url, at);
    // The hub describes a large file in its redirect. The store that it points to has other digests.
    const [linked, location] = [headers.get("x-linked-etag"), headers.get("location")];
    if (location && !(linked && headers.has("x-linked-size"))) {
      at = new URL(location, at).href;
      continue;
    }
    const digest = /^(?:W\/)?"?([\da-f]{64}|[\da-f]{40})"?$/.exec(linked ?? headers.get("etag") ?? "")?.[1];
    const bytes = Number(headers.get("x-linked-size") ?? headers.get("content-length"));
    if (!digest) throw cannotDownload(url, "the server gave no checksum");
    if (!(bytes > 0 && bytes <= LARGEST_FILE))
      throw cannotDownload(url, `its size, ${bytes}, is not from 1 byte to 2 GB`);
    if (pin && bytes !== pin.bytes) throw notPinned(url, `it has ${bytes} bytes, not ${pin.bytes}`);
    return { url, bytes, digest, pinned: pin?.sha256 };
  }
  throw cannotDownload(url, "too many redirects");
}

/** Appends to `part` until the file or the connection ends. Returns what cut it short, unless that was the disk. */
async function resume({ url, bytes }: HubFile, part: string, progress: (done: number) => void) {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`no data came for ${STALL_MS / 1000} s`)), STALL_MS);
  const file = await open(part, "a");
  try {
    let done = (await file.stat()).size;
    const headers = { ...headersFor(url), ...(done && { range: `bytes=${done}-` }) };
    const response = await fetch(url, { headers, signal: stalled.signal }).catch(asError);
    if (response instanceof Error) return response;
    if (!response.ok || !response.body) return refusalOrBusy(response, url);
    if (response.status !== 206) {
      await file.truncate();
      done = 0;
    }
    for (const reader = response.body.getReader(); done < bytes; ) {
      const chunk = await reader.read().catch(asError);
      if (chunk instanceof Error || chunk.done)
        return chunk instanceof Error ? chunk : new Error("the connection ended early");
      await file.appendFile(chunk.value);
      done += chunk.value.length;
      timer.refresh();
      progress(done);
    }
    await file.sync();
    return undefined;
  } finally {
    clearTimeout(timer);
    stalled.abort();
    await file.close();
  }
}

/** Returns the file's SHA-256. */
export async function download(source: HubFile, path: string, progress: (done: number) => void): Promise<string> {
  // Named by its content, so that a part of an older file is never continued.
  const part = `${path}.${source.digest.slice(0, 12)}.part`;
  const size = () => fileStats(part)?.size ?? 0;
  for (let triesWithoutProgress = 0, most = size(); size() < source.bytes; most = Math.max(most, size())) {
    const trouble = await resume(source, part, progress);
    triesWithoutProgress = size() > most ? 0 : triesWithoutProgress + 1;
    if (!trouble) continue;
    if (triesWithoutProgress === TRIES_WITHOUT_PROGRESS) throw cannotDownload(source.url, trouble);
    await pauseAfter(trouble, triesWithoutProgress);
  }
  const sha256 = await digestOf(part);
  const digest = source.digest.length === 64 ? sha256 : await digestOf(part, "sha1", `blob ${source.bytes}\0`);
  if (digest !== source.digest) {
    rmSync(part);
    throw cannotDownload(source.url, `its checksum is ${digest}, not ${source.digest}`);
  }
  if (source.pinned && sha256 !== source.pinned) {
    rmSync(part);
    throw notPinned(source.url, `its SHA-256 is ${sha256}, not ${source.pinned}`);
  }
  renameSync(part, path);
  return sha256;
}
