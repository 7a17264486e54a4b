// Downloads a file from Hugging Face: resumed where it stopped, checked against the hub's digest, installed by rename.

import { renameSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { digestOf, fileStats } from "./models.ts";

export interface HubFile {
  url: string;
  bytes: number;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  digest: string;
}

const LARGEST_FILE = 2 ** 31;
const STALL_MS = 60_000;
const MAX_REDIRECTS = 5;
const TRIES_WITHOUT_PROGRESS = 3;
const PLAIN = { "accept-encoding": "identity" };
const BY_HAND = "set HF_ENDPOINT to a mirror, or put the files in a folder and set GLOVEBOX_MODELS to it.";

export const hubUrl = (repository: string, revision: string, path: string): string =>
  `${(process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "")}/${repository}/resolve/${revision}/${path}`;

const unreachable = (url: string, cause: unknown) =>
  new Failure(
    "backend",
    `cannot download ${url}: ${messageOf(cause)}`,
    `Check the connection and run \`glovebox install local\` again, which resumes. Or ${BY_HAND}`,
  );

const asError = (cause: unknown): Error => (cause instanceof Error ? cause : new Error(messageOf(cause)));

export async function describeFile(url: string): Promise<HubFile> {
  for (let at = url, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const request = {
      method: "HEAD",
      redirect: "manual",
      headers: PLAIN,
      signal: AbortSignal.timeout(STALL_MS),
    } as const;
    const { status, headers } = await fetch(at, request).catch((cause) => Promise.reject(unreachable(url, cause)));
    if (status >= 400) throw unreachable(url, `the server answered ${status}`);
    // The hub describes a large file in its redirect. The store that it points to has other digests.
    const [linked, location] = [headers.get("x-linked-etag"), headers.get("location")];
    if (location && !(linked && headers.has("x-linked-size"))) {
      at = new URL(location, at).href;
      continue;
    }
    const digest = /^(?:W\/)?"?([\da-f]{64}|[\da-f]{40})"?$/.exec(linked ?? headers.get("etag") ?? "")?.[1];
    const bytes = Number(headers.get("x-linked-size") ?? headers.get("content-length"));
    if (!digest) throw unreachable(url, "the server gave no checksum");
    if (!(bytes > 0 && bytes <= LARGEST_FILE)) throw unreachable(url, `its size, ${bytes}, is not from 1 byte to 2 GB`);
    return { url, bytes, digest };
  }
  throw unreachable(url, "too many redirects");
}

/** Appends to `part` until the file or the connection ends. Returns what cut it short, unless that was the disk. */
async function resume({ url, bytes }: HubFile, part: string, progress: (done: number) => void): Promise<unknown> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`no data came for ${STALL_MS / 1000} s`)), STALL_MS);
  const file = await open(part, "a");
  try {
    let done = (await file.stat()).size;
    const headers = { ...PLAIN, ...(done && { range: `bytes=${done}-` }) };
    const response = await fetch(url, { headers, signal: stalled.signal }).catch(asError);
    if (response instanceof Error) return response;
    if (!response.ok || !response.body) return `the server answered ${response.status}`;
    if (response.status !== 206) {
      await file.truncate();
      done = 0;
    }
    for (const reader = response.body.getReader(); done < bytes; ) {
      const chunk = await reader.read().catch(asError);
      if (chunk instanceof Error || chunk.done) return chunk instanceof Error ? chunk : "the connection ended early";
      await file.appendFile(chunk.value);
      done += chunk.value.length;
      timer.refresh();
      progress(done);
    }
    return await file.sync();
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
    if (triesWithoutProgress === TRIES_WITHOUT_PROGRESS) throw unreachable(source.url, trouble);
    logDropped("downloading a model", trouble);
    await sleep(300 * triesWithoutProgress);
  }
  const sha256 = await digestOf(part);
  const digest = source.digest.length === 64 ? sha256 : await digestOf(part, "sha1", `blob ${source.bytes}\0`);
  if (digest !== source.digest) {
    rmSync(part);
    throw unreachable(source.url, `its checksum is ${digest}, not ${source.digest}`);
  }
  renameSync(part, path);
  return sha256;
}
