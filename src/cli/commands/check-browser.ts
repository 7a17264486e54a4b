// Proves the main job: a browser starts on a private display, a page is read, and a click reaches it.
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { constants } from "node:os";
import { join } from "shlex";
import { abortable, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { configPath } from "../../base/settings/config-file.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { askVersion, chooseBrowser, installedBrowsers, startsFirefox } from "../../base/system/browsers.ts";
import { findProgram } from "../../base/system/programs.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import type { Flags } from "../command.ts";
import { installAdvice } from "../install/packages.ts";
import type { Finding } from "./check-finding.ts";
import { SEND_BUTTON, startBrowserTrial, trialLaunch } from "./demo-trial.ts";

const name = "browser";
/** The number that an empty home gives its first instance. */
const FIRST_INSTANCE = 2;
const RECEIVED_MS = 5000;
const ANOTHER = "choose another browser with GLOVEBOX_BROWSER";
const GENERAL_FIX = `Mend any warning above, or ${ANOTHER}.`;
const NO_DEVTOOLS = `A policy may forbid remote debugging (see RemoteDebuggingAllowed in chrome://policy), or a wrapper script may drop file descriptors 3 and 4. Mend that, or ${ANOTHER}.`;
const NO_BIDI = `A policy may forbid its DevTools (see DisableDeveloperTools in about:policies), its command may name a profile, or it may be too old. Mend that, or ${ANOTHER}.`;

/** Names the step in its failure. */
async function step<T>(doing: string, work: Promise<T>, signal: AbortSignal): Promise<T> {
  try {
    return await abortable(work, signal);
  } catch (cause) {
    const { code, message, fix } = Failure.from(cause);
    // Most failures advise running this very command.
    throw new Failure(code, `${doing} failed: ${message}`, fix.includes("glovebox check") ? GENERAL_FIX : fix);
  }
}

/** An empty GLOVEBOX_HOME with the person's settings, so that the trial touches none of their instances, logs or files. */
function temporaryHome({ folders }: Settings) {
  const path = mkdtempSync("/tmp/glovebox-check-");
  if (existsSync(configPath(folders.config))) symlinkSync(configPath(folders.config), configPath(path));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }) };
}

/** Holds Ctrl-C back until the trial has been cleared away, and then ends the process. */
function deferInterrupts() {
  const controller = new AbortController();
  const signals = ["SIGINT", "SIGTERM"] as const;
  let received: (typeof signals)[number] | undefined;
  const note = (signal: (typeof signals)[number]) => {
    received = signal;
    controller.abort(new Error("interrupted"));
  };
  for (const signal of signals) process.on(signal, note);
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      for (const signal of signals) process.off(signal, note);
      if (received) process.exit(128 + constants.signals[received]);
    },
  };
}

async function tryBrowser(browser: string, settings: Settings, flags: Flags): Promise<void> {
  using interrupts = deferInterrupts();
  const { signal } = interrupts;
  using home = temporaryHome(settings);
  await using trial = await startBrowserTrial(settings, flags, {
    GLOVEBOX_HOME: home.path,
    GLOVEBOX_TOOLS: "desktop",
    GLOVEBOX_VISION: "none",
    // `check` has just tested the network policy, which this empty home would do again.
    GLOVEBOX_KUBERNETES_OPEN_NETWORK: "1",
    ...(findProgram("Xvfb") && { GLOVEBOX_HEADLESS: "1" }),
  });
  const { client, site } = trial;
  const launch = async () => {
    const { window } = await client.call<{ window: object | null }>("launch_app", trialLaunch(browser));
    if (!window)
      throw new Failure("backend", "it opened no window", `Check that it runs in a terminal, or ${ANOTHER}.`);
  };
  const connect = () =>
    client.call("browser", { action: "tabs" }).catch((cause) => {
      throw new Failure(
        "backend",
        `it does not answer (${Failure.from(cause).message})`,
        startsFirefox(browser) ? NO_BIDI : NO_DEVTOOLS,
      );
    });
  // A tool's own advice names another tool call, which a person at a terminal cannot use.
  const onPage = <T>(tool: string, args: Record<string, unknown>) =>
    client.call<T>(tool, args).catch((cause) => {
      throw new Failure("backend", Failure.from(cause).message, GENERAL_FIX);
    });
  const read = async () => {
    const { elements } = await onPage<{ elements: ScreenElement[] }>("parse_screen", { image: false });
    const button = elements.find(({ label }) => label === SEND_BUTTON);
    if (button) return button.id;
    throw new Failure("backend", "its button was not listed", `Run \`glovebox demo\`, or ${ANOTHER}.`);
  };
  const click = async (id: ScreenElement["id"]) => {
    await onPage("click_element", { id });
    if ((await within(RECEIVED_MS, site.received)) === undefined)
      throw new Failure("backend", "the page did not receive the click", `Run \`glovebox demo\`, or ${ANOTHER}.`);
  };
  // Closed here, and not by the server's end, so that the instance has gone before its folders are deleted.
  await using closing = new AsyncDisposableStack();
  const launching = launch();
  closing.defer(async () => {
    await launching.catch(dropped("launching the trial's browser"));
    await client.call("close_instance", { instance: FIRST_INSTANCE }).catch(dropped("closing the trial's instance"));
  });
  await step("starting it on a private display", launching, signal);
  await step("connecting through DevTools", connect(), signal);
  await step("loading a page", onPage("browser", { action: "navigate", url: site.url }), signal);
  await step("clicking the page", click(await step("reading the page", read(), signal)), signal);
}

/** The browser to try, with a warning for each one that was passed over; or the finding that there is none. */
function choose(settings: Settings): { command?: string; title?: string; findings: Finding[] } {
  const { browser: own, confined } = runtimeOf(settings);
  if (own) return { command: settings.browser ?? own, findings: [] };
  if (settings.browser) {
    const argv = chooseBrowser({ browser: settings.browser, confined });
    return { command: argv && join(argv), title: argv && askVersion(argv).version, findings: [] };
  }
  const faults: string[] = [];
  for (const { argv, fault: known } of installedBrowsers(confined)) {
    const { version, fault } = known ? { version: undefined, fault: known } : askVersion(argv);
    if (version) {
      const fix = "Remove it, or name your browser in GLOVEBOX_BROWSER.";
      const findings = faults.map((detail): Finding => ({ name, level: "warning", detail, fix }));
      return { command: join(argv), title: version, findings };
    }
    faults.push(`${[findProgram(argv[0]), ...argv.slice(1)].join(" ")} cannot be used: ${fault}`);
  }
  const fix = installAdvice([name], settings);
  // With no browser at all, somebody may want only native apps. With a stub, they believe that they have one.
  if (faults.length) return { findings: [{ name, level: "error", detail: faults.join("; "), fix }] };
  return { findings: [{ name, level: "warning", detail: "missing; it is for web pages", fix }] };
}

/** Without `canLaunch`, no instance could start, and the browser is only looked for. */
export async function checkBrowser(settings: Settings, flags: Flags, canLaunch: boolean): Promise<Finding[]> {
  let [prefix, earlier]: [string, Finding[]] = ["", []];
  try {
    const { command, title = command, findings } = choose(settings);
    if (!command) return findings;
    [prefix, earlier] = [`${command}: `, findings];
    if (canLaunch) await tryBrowser(command, settings, flags);
    const outcome = canLaunch ? "it started, and a page was read and clicked" : "not tried until the errors are mended";
    return [...findings, { name, level: "ok", detail: `${title}: ${outcome}` }];
  } catch (cause) {
    const { message, fix } = Failure.from(cause);
    return [...earlier, { name, level: "error", detail: prefix + message, fix }];
  }
}
