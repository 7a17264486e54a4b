// A client's entry that starts glovebox through ssh, and what becomes of an earlier entry.
import { basename } from "node:path";
import type { Table } from "../install/config-edits.ts";
import { type Merged, mergeEntry, partsOf, programWords, type ServerEntry, showWords } from "../install/entry.ts";
import { SSH_OPTIONS, shellWord } from "./ssh-words.ts";

/** `settings` are quoted already. */
export const sshEntry = (ssh: string, destination: string, glovebox: string, settings: string[]): ServerEntry => ({
  command: ssh,
  args: [...SSH_OPTIONS, "--", destination, shellWord(glovebox), "mcp", ...settings],
  env: {},
});

/** The parts of a command line as `sshEntry` writes it, with whatever options and flags were added by hand. */
function sshParts(argv: string[]) {
  const end = argv.indexOf("--");
  const [destination = "", glovebox = "", mcp, ...flags] = argv.slice(end + 1);
  const isOurs = basename(argv[0] ?? "") === "ssh" && end > 0 && /(^|\/)glovebox'?$/.test(glovebox) && mcp === "mcp";
  return isOurs ? { ssh: argv.slice(0, end + 1), target: [destination, glovebox, mcp], flags } : undefined;
}

const nameOf = (flag: string) => flag.split("=")[0];

/** Throws where the old entry may hold limits, since variables and local paths do not cross ssh. */
export function mergeSshEntry(old: unknown, wanted: ServerEntry, fields: Table = {}): Merged {
  if (old === undefined) return mergeEntry(old, wanted, fields);
  const { earlier, argv, env } = partsOf(old);
  const own = [wanted.command, ...wanted.args];
  const [before, now] = [sshParts(argv), sshParts(own)];
  const changed = (from: string[], to: string[]) =>
    showWords(from) === showWords(to) ? [] : [`program: ${showWords(from) || "(none)"} -> ${showWords(to)}`];
  const merged = ([command, ...args]: string[], changes: string[]) => ({
    entry: { ...earlier, ...fields, command, args },
    changes,
    warnings: [],
  });

  if (before && now) {
    // Of a setting that is given twice, the last counts.
    const last = (flag: string) => before.flags.findLast((one) => nameOf(one) === nameOf(flag));
    const given = now.flags.filter((flag) => last(flag) !== flag);
    const replaced = before.flags.filter(
      (flag) => flag.includes("=") && given.some((one) => nameOf(one) === nameOf(flag)),
    );
    const flags = [...before.flags.filter((flag) => !replaced.includes(flag)), ...given];
    const changes = [...changed(before.target, now.target), ...changed(replaced, given)];
    return merged([...before.ssh, ...now.target, ...flags], changes);
  }
  const [start, end = 0] = programWords(argv, own) ?? [];
  if (start !== 0) throw new Error('its server "glovebox" is started in a way that may set limits');
  const hasSettings = Object.keys(env).some((name) => name.startsWith("GLOVEBOX_"));
  if (hasSettings || argv.slice(end).some((word) => word !== "mcp"))
    throw new Error('its server "glovebox" has settings, which would be lost over ssh');
  return merged(own, changed(argv, own));
}
