// The ways in which an accessibility tree can fail to be read, and the warnings that say so.
import { DBusError } from "dbus-native";
import { Failure } from "../../base/errors.ts";
import { FROZEN_MS } from "../../base/timeouts.ts";

export class AppFrozen extends Failure {
  constructor() {
    const error = `the app is frozen: it has not answered for ${FROZEN_MS.accessibleApp / 1000} s`;
    super("backend", error, 'Wait and look again, or end it with manage_window(action="kill").');
  }
}

/** The bus or its registry of apps has failed, whatever state the app is in. */
export class TreeUnavailable extends Failure {
  constructor(reason: string, fix: string) {
    super("backend", reason, fix);
  }
}

/** This desktop has never had an accessibility bus, so its windows are known by their pixels alone. */
export class NoTrees extends TreeUnavailable {}

/** What the bus answers for an app that has gone, and what toolkits answer for a gone object or a missing interface. */
const ABSENT = new Set(
  [
    ...["ServiceUnknown", "NameHasNoOwner"],
    // Sent for an app that exits before it replies.
    "NoReply",
    ...["UnknownObject", "UnknownInterface", "UnknownMethod", "UnknownProperty", "NotSupported"],
    // GLib's word for an unknown property, and every toolkit's for a child that is no longer at its index.
    "InvalidArgs",
  ].map((name) => `org.freedesktop.DBus.Error.${name}`),
);

/** Whether an error reply only says that there is no such app, object or interface. */
export function meansAbsent(cause: unknown): boolean {
  if (!(cause instanceof DBusError && cause.reply)) return false;
  // ATK's bridge (GTK 3, Chromium, Firefox) has only this for a property of an interface that the object lacks.
  return ABSENT.has(cause.dbusName ?? "") || cause.message === "Get failed";
}

/** The warning for a tree that was not read. `title` is its window's, quoted. Any other error is thrown again. */
export function unreadWarning(title: string, cause: unknown): string {
  if (cause instanceof AppFrozen) return `The app of ${title} is frozen, so only its pixels were read.`;
  if (!(cause instanceof TreeUnavailable)) throw cause;
  return `The accessibility tree of ${title} was not read: ${cause.message}. ${cause.fix}`;
}

/** The warning for a tree that was read in part: for `fault`, or else because time ran out. */
export const partialWarning = (title: string, fault: string | undefined): string =>
  fault
    ? `The accessibility tree of ${title} may be incomplete: ${fault}. Use screenshot for what is missing.`
    : `${title} has more elements than could be read in time.`;

export const unsearchedWarning = (title: string, why: "cut" | "pixels"): string =>
  why === "cut"
    ? `A table or document in ${title} was not searched to its end. read_element gives all of it.`
    : `Only pixels show the items in ${title}, so those out of view were not searched. Scroll, or switch it to a list view.`;
