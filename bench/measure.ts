import { dlopen } from "bun:ffi";
import { readdirSync } from "node:fs";
import { proc } from "../test/support/processes.ts";

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const begun = performance.now();
  await work();
  return performance.now() - begun;
}

/** Runs the contenders in turn. Each returns its time, and the result is each one's median. */
export async function inTurn(rounds, contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) times[at].push(await contender(round));
  }
  return times.map(median);
}

export function check(holds, what) {
  if (!holds) throw new Error(`The benchmark's check failed: ${what}`);
}

const WORDS = "the of private desktop agent window pointer screen Quickly 1440 keyboard, display. frame".split(" ");
export const prose = (length, seed = 0) =>
  Array.from({ length }, (_, at) => WORDS[(at * at + seed * at + (at >> 3)) % WORDS.length])
    .join(" ")
    .slice(0, length);

export function printTable([head, ...rows]) {
  for (const cells of [head, head.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
}

/** The fields of /proc/PID/stat, from the state on. */
const statOf = (pid) => proc(pid, "stat").split(") ").at(-1).split(" ").map(Number);

/** The processes whose environment names one of these folders, and their descendants, since Chromium's wipe theirs. */
export function processesOf(...folders) {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = all.map((pid) => statOf(pid)[1]);
  const names = (environment) => folders.some((folder) => environment.includes(folder));
  const found = new Set(all.filter((pid) => names(proc(pid, "environ"))));
  for (const pid of found) for (const [at, parent] of parents.entries()) if (parent === Number(pid)) found.add(all[at]);
  return [...found].map(Number);
}

export const keepsInstance = (pid) => /\0__(supervisor|guest)\0/.test(proc(pid, "cmdline"));

/** Proportional set size in MB. */
export const pssOf = (...pids) =>
  sum(pids.map((pid) => (/^Pss: +(\d+)/m.exec(proc(pid, "smaps_rollup"))?.[1] ?? 0) / 1024));

const libc = dlopen("libc.so.6", { clock_gettime: { args: ["i32", "ptr"], returns: "i32" } }).symbols;

/** CPU time so far in ms, with that of children that have ended, which the kernel gives only in ticks of 10 ms. */
export function cpuOf(...pids) {
  const time = new BigInt64Array(2);
  // The clock that clock_getcpuclockid(3) names. /proc has a process's own time only in ticks too.
  const own = (pid) => (libc.clock_gettime((~pid << 3) | 2, time) ? 0 : Number(time[0]) * 1e3 + Number(time[1]) / 1e6);
  return sum(pids.map((pid) => own(pid) + 10 * sum(statOf(pid).slice(13, 15))));
}

/** Waits until these processes have used under a tenth of a core for `quietMs`, or for `limitMs` at most. */
export async function rest(pids, quietMs, limitMs = 1500) {
  for (const end = performance.now() + limitMs; performance.now() < end; ) {
    const before = cpuOf(...pids);
    await Bun.sleep(quietMs);
    if (cpuOf(...pids) - before < quietMs / 10) return;
  }
}

/** The keys of `all` that a variable's comma list names, or every one if it is not set. */
export function chosen(variable, all) {
  const known = Object.keys(all);
  const named = process.env[variable] ? process.env[variable].split(",") : known;
  const unknown = named.filter((name) => !known.includes(name));
  if (unknown.length) throw new Error(`${variable} has no ${unknown.join(", ")}. Choose from: ${known.join(", ")}.`);
  return known.filter((name) => named.includes(name));
}

/** A whole number from the environment. */
export function numberFrom(name, fallback) {
  const text = process.env[name] || String(fallback);
  if (!/^\d+$/.test(text)) throw new Error(`${name} is "${text}". Set it to a whole number.`);
  return Number(text);
}
