import { readdirSync, statSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { within } from "../base/deadline.ts";
import { userId } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { environmentOf, liveProcesses, RUN_VARIABLE } from "../base/system/processes.ts";
import { COOKIE_SCHEME, displayNumber, readCookies, xSocketPath } from "../base/system/x-display.ts";
import type { ForeignDisplay } from "../protocol/guest.ts";
import { listRunning } from "../protocol/registry.ts";
import type { Hello } from "../protocol/supervisor.ts";
import { runtimeNamed } from "../runtimes/registry.ts";

const ANSWER_MS = 1500;
/** Desktops take low numbers. Higher ones are ssh's, and other programs' virtual displays. */
const DESKTOP_NUMBERS = 10;

/** Whether an X server accepts this cookie. It gets the opening handshake and no request. */
async function accepts(display: string, number: number, cookie: Buffer | undefined): Promise<boolean> {
  const padded = (bytes: Buffer) => Buffer.concat([bytes], (bytes.length + 3) & ~3);
  const [scheme, secret] = cookie ? [Buffer.from(COOKIE_SCHEME), cookie] : [Buffer.alloc(0), Buffer.alloc(0)];
  const opening = Buffer.from([0x6c, 0, 11, 0, 0, 0, scheme.length, 0, secret.length, 0, 0, 0]);
  const host = display.replace(/:.*/, "");
  const socket = host && host !== "unix" ? connect(6000 + number, host) : connect({ path: xSocketPath(number) });
  const answer = new Promise<boolean>((resolve) => {
    socket.on("data", (bytes) => resolve(bytes[0] === 1));
    for (const event of ["error", "close"]) socket.on(event, () => resolve(false));
  });
  socket.write(Buffer.concat([opening, padded(scheme), padded(secret)]));
  return within(ANSWER_MS, answer, () => false).finally(() => socket.destroy());
}

/** The displays that this user's desktop sessions name, for a client that passed none. */
function sessionDisplays(): ForeignDisplay[] {
  const found = new Map<string, ForeignDisplay>();
  for (const { pid } of liveProcesses()) {
    if (statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid !== userId()) continue;
    const variables = environmentOf(pid);
    const value = (name: string) => variables.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
    const [display, authority] = [value("DISPLAY"), value("XAUTHORITY")];
    const desktop = value("XDG_CURRENT_DESKTOP") ?? value("DESKTOP_SESSION");
    if (display && desktop && !value(RUN_VARIABLE)) found.set(`${display} ${authority}`, { display, authority });
  }
  return [...found.values()];
}

function authorityFiles(): string[] {
  const runtime = `/run/user/${userId()}`;
  const named = statSync(runtime, { throwIfNoEntry: false })
    ? readdirSync(runtime).filter((name) => /xauth|Xwaylandauth/i.test(name))
    : [];
  return [
    process.env.XAUTHORITY ?? "",
    join(homedir(), ".Xauthority"),
    ...["gdm/Xauthority", ...named].map((name) => join(runtime, name)),
  ];
}

/** The display, with the cookie file that opens it; undefined where it does not answer to this user. */
export async function probeDisplay(
  display: string,
  more: (string | undefined)[] = [],
): Promise<ForeignDisplay | undefined> {
  const number = displayNumber(display);
  if (number === undefined || number > 59_000) return undefined;
  for (const authority of new Set([...more, ...authorityFiles()])) {
    for (const cookie of readCookies(authority, number))
      if (await accepts(display, number, cookie)) return { display, authority };
  }
  return (await accepts(display, number, undefined)) ? { display } : undefined;
}

/** The display number that an instance has, or under an unknown isolation may have, on this machine. */
export const ownDisplay = (hello: Hello | undefined): number | undefined =>
  runtimeNamed(hello?.isolation)?.confined ? undefined : displayNumber(hello?.display ?? "");

/** The person's own display: the one named by the setting, else `DISPLAY`, else their desktop's. Never an instance. */
export async function findHostDisplay(settings: Settings): Promise<ForeignDisplay | undefined> {
  const taken = (await listRunning(settings.folders.runtime)).map(({ hello }) => ownDisplay(hello));
  const first = async (displays: (string | undefined)[], authorities: (string | undefined)[] = []) => {
    for (const display of new Set(displays)) {
      const reached = display && !taken.includes(displayNumber(display)) && (await probeDisplay(display, authorities));
      if (reached) return reached;
    }
    return undefined;
  };
  const named = await first([settings.host_display ?? (process.env[RUN_VARIABLE] ? undefined : process.env.DISPLAY)]);
  if (named) return named;
  const sessions = sessionDisplays();
  const low = Array.from({ length: DESKTOP_NUMBERS }, (_, number) => `:${number}`);
  const guesses = [process.env.DISPLAY, ...sessions.map(({ display }) => display), ...low];
  return first(
    settings.host_display ? [settings.host_display] : guesses,
    sessions.map(({ authority }) => authority),
  );
}
