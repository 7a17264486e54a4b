import { randomBytes } from "node:crypto";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
// @ts-types="./x11/x11.d.ts"
import type { RandR } from "x11";
import { dropped, logDropped } from "../../base/debug.ts";
import { Failure, isDiskFull } from "../../base/errors.ts";
import { readIfPresent } from "../../base/files.ts";
import { withLock } from "../../base/system/lock.ts";
import { processState } from "../../base/system/processes.ts";
import { displayNumber, encodeAuthority, readCookies, xLockPath, xSocketPath } from "../../base/system/x-display.ts";
import type { DesktopSpec, ForeignDisplay } from "../../protocol/guest.ts";
import { isListening } from "../../protocol/link.ts";
import { readyLine, requireProgram, startChild, startFailure } from "../children.ts";
import { Connection, replyTo } from "./x11/connection.ts";

/** Where the search goes on when `:N` is taken: past what desktops, ssh and xvfb-run use. */
const SPARE_DISPLAYS = 300;
const RESIZE_CHECK_MS = 250;

export interface XServer {
  x: Connection;
  number: number;
  authority: string;
}

/** Takes a display number the way X servers do, by its lock file, and clears what a dead server left. */
async function claim(number: number, note: string): Promise<boolean> {
  const [lock, socket] = [xLockPath(number), xSocketPath(number)];
  const holder = readIfPresent(lock);
  // In a container that was killed, the last guest had this one's process id.
  if (holder !== undefined && Number(holder) !== process.pid && processState(Number(holder))) return false;
  // An empty lock that is brand new is still being written.
  if (holder === "" && Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0) < 5000) return false;
  if ((await isListening(socket)) || (await isListening(`\0${socket}`))) return false;
  // The supervisor reads the number here, to remove the lock and the socket however this process ends.
  writeFileSync(note, `${number} ${process.pid}`);
  try {
    if (holder !== undefined) rmSync(lock);
    writeFileSync(lock, `${String(process.pid).padStart(10)}\n`, { flag: "wx", mode: 0o444 });
  } catch (cause) {
    if (!isDiskFull(cause)) return dropped(`locking display :${number}`, false)(cause);
    // The file may have been made, and no other number would fare better.
    rmSync(lock, { force: true });
    throw cause;
  }
  try {
    rmSync(socket, { force: true });
    return true;
  } catch (cause) {
    // Another user's leftover.
    logDropped("removing an X server's old socket", cause);
    rmSync(lock);
    return false;
  }
}

async function claimDisplay({ number, host, folders }: DesktopSpec): Promise<number> {
  const note = join(folders.runtime, "display");
  const spares = Array.from({ length: 700 }, (_, index) => SPARE_DISPLAYS + number + index);
  for (const candidate of [number, ...spares]) {
    if (candidate !== displayNumber(host?.display ?? "") && (await claim(candidate, note))) return candidate;
  }
  throw new Failure("backend", "no X display number is free", "Make /tmp writable, and free some space in it.");
}

/** Xephyr labels its title as Latin-1 whatever it holds, so anything past ASCII would show garbled. */
const plain = (title: string): string =>
  title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^ -~]/gu, "?");

/** Xephyr follows its window's size but tells no client, the window manager included, until one asks RandR. */
async function announceResizes(x: Connection): Promise<void> {
  const randr = await replyTo<RandR>((done) => x.client.require("randr", done));
  const size = () => x.ask("GetGeometry", x.root).then(({ width, height }) => `${width}x${height}`);
  let known = await size();
  const check = async () => {
    const now = await size();
    if (now !== known) await replyTo((done) => randr.GetScreenInfo(x.root, done));
    known = now;
  };
  const again = () =>
    void setTimeout(() => check().catch(dropped("following the window's size")).then(again), RESIZE_CHECK_MS);
  again();
}

export async function startXServer(spec: DesktopSpec, base: Record<string, string>): Promise<XServer> {
  const { host, width, height } = spec;
  const name = host ? "Xephyr" : "Xvfb";
  const program = requireProgram(name);
  const number = await withLock("X display numbers", () => claimDisplay(spec));
  const authority = join(spec.folders.runtime, "Xauthority");
  const cookie = randomBytes(16);
  writeFileSync(authority, encodeAuthority(number, cookie), { mode: 0o600 });
  const screen = `${width}x${height}x24`;
  const own = host
    ? ["-screen", screen, "-resizeable", "-no-host-grab", "-title", plain(spec.title)]
    : ["-screen", "0", screen];
  const shared = ["-auth", authority, "-nolisten", "tcp", "-noreset", "-displayfd", "3", "-dpi", "96", "-s", "0"];
  const env = host ? { ...base, DISPLAY: host.display, XAUTHORITY: host.authority ?? "" } : base;
  const server = await startChild([program, `:${number}`, ...own, ...shared], { env, pipes: 1 });
  if (!(await readyLine(server))) throw startFailure(name, server);
  const x = await Connection.open(number, cookie);
  if (host) await announceResizes(x);
  return { x, number, authority };
}

export async function attachXServer({ display, authority = "" }: ForeignDisplay): Promise<XServer> {
  const number = displayNumber(display) ?? 0;
  return { x: await Connection.open(number, readCookies(authority, number)[0]), number, authority };
}
