// Chromium confines its pages in user namespaces, and does not start where it cannot use them.
import { Failure } from "../../base/errors.ts";
import { findProgram } from "../../base/system/programs.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { type Child, startChild } from "../children.ts";

/** What Chromium does as it starts. Ubuntu's AppArmor lets the first namespace be made, and denies the others. */
const PROBE = ["--user", "--map-root-user", "--pid", "--net", "--fork", "true"];

const INSIDE_FIX = [
  "Ubuntu 25.04 and later deny it with the AppArmor profile bwrap-userns-restrict.",
  "Either run the browser without its own sandbox, inside bubblewrap's alone: add --no-sandbox to its command, or to GLOVEBOX_BROWSER.",
  "Or lift that profile, for every user of bubblewrap on this machine:",
  "sudo ln -sf /etc/apparmor.d/bwrap-userns-restrict /etc/apparmor.d/disable/ && sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict &&",
  "echo 'profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap",
].join(" ");

const OUTSIDE_FIX =
  "Install it from its maker's package, which sets its sandbox up. On Ubuntu, any other build needs an AppArmor profile that allows `userns`.";

/** The failure of a browser that ended because it could not make its sandbox; undefined if that was not the cause. */
export async function sandboxFailure(
  name: string,
  ended: Child,
  { confined }: DesktopSpec,
  env: Record<string, string>,
): Promise<Failure | undefined> {
  const unshare = findProgram("unshare");
  // In bubblewrap the probe decides. Outside, AppArmor may allow a browser what it denies the probe.
  if (!unshare || !(confined || /sandbox|namespace/i.test(ended.tail()))) return undefined;
  const probe = await startChild([unshare, ...PROBE], { env });
  if ((await probe.exited) === 0) return undefined;
  const error = `${name} cannot make its own sandbox ${confined ? "inside bubblewrap" : "here"}: user namespaces are denied (${probe.tail()}). Its last output: ${ended.tail().slice(-300)}`;
  return new Failure("refused", error, confined ? INSIDE_FIX : OUTSIDE_FIX);
}
