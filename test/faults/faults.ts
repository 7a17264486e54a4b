// Each fault strikes once, under load, and returns when its time is over.
//   hits    whose calls may suffer: the target's, the first server's, or all
//   says    what those calls must give as the cause of a failure, in its error or its warnings
//   warns   a warning that any call may get
//   ends    whether the instance goes with it, or may, or only its app may
//   browser whether its target must be a browser
//   churn   whether instances are launched and closed meanwhile
import { copyFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { BINARY, eventually } from "../support/glovebox.ts";
import { alive, runFolders } from "../support/processes.ts";
import { census, PROCESSES } from "./enclosure.ts";

const BALLAST = "/tmp/ballast";
const GONE = /instance \d+ is not running/;
const NO_APP = /no window has the focus|no element|no field|no browser|is gone|was ended by|has closed|bus died/;

const pidIn = (run, pattern) => census().find((one) => one.run === run && pattern.test(one.command))?.pid;

async function kill(pid) {
  process.kill(pid, "SIGKILL");
  await eventually(() => !alive(pid));
}

const killing =
  (pattern) =>
  ({ target }) =>
    kill(pidIn(target.run, pattern));

/** Stops a process until the target has given `count` answers. */
async function freeze(pid, { answers }, count) {
  process.kill(pid, "SIGSTOP");
  await answers(count).finally(() => process.kill(pid, "SIGCONT"));
}

export const FAULTS = {
  "MCP server killed": {
    hits: "server",
    churn: true,
    strike: ({ rig }) => kill(rig.servers[0].pid),
  },
  "supervisor killed": { hits: "target", says: GONE, ends: "instance", strike: killing(PROCESSES.supervisor) },
  "guest killed": { hits: "target", says: GONE, ends: "instance", strike: killing(PROCESSES.guest) },
  "X server killed": { hits: "target", says: GONE, ends: "instance", strike: killing(PROCESSES.display) },
  "window manager killed": { hits: "target", says: /window manager/, strike: killing(/openbox/) },
  "bus killed": {
    hits: "target",
    says: NO_APP,
    ends: "app",
    strike: ({ target, dice }) => kill(pidIn(target.run, dice.pick([/bus\.conf/, /accessibility\.conf/]))),
  },
  "browser killed": {
    browser: true,
    hits: "target",
    says: NO_APP,
    ends: "app",
    strike: ({ target }) => kill(target.pid),
  },
  "page killed": {
    browser: true,
    hits: "target",
    says: /crashed|no element|no field|is gone/,
    ends: "app",
    async strike({ target }) {
      const pages = census().filter(
        ({ run, command }) => run === target.run && /type=renderer (?!--top-chrome)|-contentproc .* tab$/.test(command),
      );
      await Promise.all(pages.map(({ pid }) => kill(pid)));
    },
  },
  "vision service killed": {
    also: "read",
    warns: /Read without the vision service/,
    async strike({ dice }) {
      const { pid } = await eventually(() => census().find(({ command }) => command.includes("vision-service")));
      await Bun.sleep(dice.between(0, 300));
      await kill(pid);
    },
  },
  "launch broken off": {
    churn: true,
    hits: "churn",
    says: /is not running|did not start|ended as it started|before it opened a window/,
    async strike({ rig, targets, dice }) {
      const pattern = dice.pick([...Object.values(PROCESSES), /bus\.conf/, /openbox/, /xterm/]);
      const isNew = ({ run, command }) => run && !targets.some((one) => one.run === run) && pattern.test(command);
      const struck = async () => {
        const victim = census().find(isNew);
        if (!victim) return false;
        await Bun.sleep(dice.between(0, 60));
        return kill(victim.pid).then(
          () => true,
          () => false,
        );
      };
      await eventually(struck, `a new instance has a process like ${pattern}, among ${runFolders(rig.home)}`);
    },
  },
  "X server stopped": {
    hits: "target",
    // Input that had been sent just before is rightly said to be unhandled.
    says: /the display is frozen|The input was sent, but the app has not handled it yet/,
    limitMs: 10_000,
    strike: (round) => freeze(pidIn(round.target.run, PROCESSES.display), round, 6),
  },
  "app stopped": {
    hits: "target",
    says: /frozen/,
    strike: (round) => freeze(round.target.pid, round, round.dice.between(1, 3)),
  },
  "disk full": {
    hits: "all",
    says: /no space left|disk is full/i,
    also: "write",
    churn: true,
    async strike({ answers, churned }) {
      const block = Buffer.alloc(2 ** 20);
      const fill = () => {
        try {
          for (;;) writeFileSync(BALLAST, block, { flag: "a" });
        } catch (cause) {
          if (cause.code !== "ENOSPC") throw cause;
        }
      };
      fill();
      // What is freed is taken again, though not at once: a launch may find room for some of its files.
      const filling = setInterval(fill, 50);
      await Promise.all([answers(8), churned(2)]).finally(() => clearInterval(filling));
      rmSync(BALLAST);
    },
  },
  "binary replaced": {
    churn: true,
    async strike({ rig, churned }) {
      copyFileSync(BINARY, `${rig.binary}.new`);
      renameSync(`${rig.binary}.new`, rig.binary);
      await churned(2);
    },
  },
};
