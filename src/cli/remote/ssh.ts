// Runs commands on another machine through the system's ssh, which alone knows the person's keys and config.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { within } from "../../base/deadline.ts";
import { debug, dropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { findProgram } from "../../base/system/programs.ts";
import { failureOf } from "./ssh-failures.ts";
import { readDestination, SSH_OPTIONS, shellWord } from "./ssh-words.ts";

const LOGIN_MS = 30_000;
const MAX_OUTPUT = 1_000_000;
const MARK = "glovebox is ";
/** A shell that ssh starts seldom has ~/.local/bin on its PATH, where install.sh puts glovebox. */
const FIND = `PATH=$PATH:$HOME/.local/bin; echo "${MARK}$(command -v glovebox)"`;

/** One run of ssh. Its standard input stays open until it is disposed of, or this process dies. */
export class SshRun implements Disposable {
  stdout = "";
  stderr = "";
  /** Resolves to the exit code. */
  readonly ended: Promise<number | null>;
  private readonly child: ChildProcessWithoutNullStreams;

  constructor(program: string, args: string[], env = process.env) {
    debug(`running ssh ${args.join(" ")}`);
    // Without our terminal, as under a client. So Ctrl+C reaches this process alone, which is then no broken link.
    this.child = spawn(program, args, { env, detached: true });
    this.child.stdin.on("error", dropped("closing ssh's input"));
    for (const name of ["stdout", "stderr"] as const) {
      this.child[name].setEncoding("utf8").on("data", (text) => {
        this[name] = (this[name] + text).slice(-MAX_OUTPUT);
      });
    }
    this.ended = once(this.child, "close").then(([code]) => code);
  }

  /** Undefined where it ends before it has printed a line. */
  async firstLine(): Promise<string | undefined> {
    const ended = this.ended.then(() => false);
    while (!this.stdout.includes("\n")) if (!(await Promise.race([once(this.child.stdout, "data"), ended]))) break;
    return /^(.*)\n/.exec(this.stdout)?.[1];
  }

  [Symbol.dispose](): void {
    this.child.stdin.end();
    this.child.kill();
  }
}

export class SshHost {
  readonly destination: string;
  readonly program: string;

  constructor(written: string) {
    this.destination = readDestination(written);
    const program = findProgram("ssh");
    if (!program)
      throw new Failure("not-found", "ssh is not installed", "Install OpenSSH's client: openssh-client on Debian.");
    this.program = program;
  }

  /** `words` are quoted already. A shared connection is used, but none is begun: it would outlive this command. */
  run(words: string[], options = ["-oClearAllForwardings=yes"], env = process.env): SshRun {
    const args = [...SSH_OPTIONS, "-oControlMaster=no", ...options, "--", this.destination, ...words];
    return new SshRun(this.program, args, env);
  }

  /** Gives up on an answer that comes at once where the login works. */
  answer<T>(work: Promise<T>): Promise<T> {
    return within(LOGIN_MS, work, () => {
      const fix = `See that \`ssh ${this.destination} true\` ends at once, and asks nothing.`;
      throw new Failure("backend", `${this.destination} did not answer in ${LOGIN_MS / 1000} s`, fix);
    });
  }

  async failure(run: SshRun): Promise<Failure> {
    return failureOf(this.destination, await run.ended, run.stderr);
  }

  /** Logs in, and resolves to the path of the glovebox there. */
  async findGlovebox(env = process.env): Promise<string> {
    const { destination } = this;
    using run = this.run(["sh", "-c", shellWord(FIND)], undefined, env);
    if ((await this.answer(run.ended)) !== 0) throw await this.failure(run);
    const path = new RegExp(`^${MARK}(.*)\\n$`).exec(run.stdout)?.[1];
    if (path) return path;
    if (path === "") {
      const fix = "Run ./install.sh there, in a clone. If it is installed elsewhere, link it into ~/.local/bin.";
      throw new Failure("not-found", `glovebox is not on the PATH of ${destination}, nor in its ~/.local/bin`, fix);
    }
    const printed = quote(run.stdout.replace(new RegExp(`${MARK}.*\\n`), "").trim());
    const fix = "Have its start-up files, such as ~/.bashrc, print only in an interactive shell, and force no command.";
    throw new Failure("backend", `a login to ${destination} prints ${printed}, which would corrupt MCP's stream`, fix);
  }
}
