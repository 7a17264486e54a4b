// A sandbox's or container's guest may have been taken over by what it ran, so nothing that it sends is taken on trust.

import * as z from "zod/mini";
import { Failure } from "../base/errors.ts";
import type { Result } from "../protocol/link.ts";
import { GUEST_METHODS, type GuestApi, type GuestMethod } from "../protocol/methods.ts";

const MAX_WORDS = 8000;
/** A failure's details become fields of a tool's result. These are the outside's to set. */
const RESERVED = ["ok", "action", "instance", "display", "picture", "files_dir", "warnings"];

const compiled = new Map<GuestMethod, z.ZodMiniObject>();

/** Compiled on first use, since a scan of a large page would otherwise take milliseconds to check. */
function schemaOf(method: GuestMethod): z.ZodMiniObject {
  const schema = compiled.get(method) ?? z.compile<z.ZodMiniObject>(GUEST_METHODS[method].reply);
  compiled.set(method, schema);
  return schema;
}

/** The reply as its method's schema has it, with no other field. A refusal quotes nothing of what the guest sent. */
export function checkReply<Name extends GuestMethod>(method: Name, reply: unknown): Result<GuestApi, Name> {
  const checked = schemaOf(method).safeParse(reply);
  // The compiler cannot tie a row's schema to its name.
  if (checked.success) return checked.data as Result<GuestApi, Name>;
  const [field] = checked.error.issues[0]?.path ?? [];
  throw new Failure(
    "backend",
    `the instance's answer to "${method}" is malformed${field ? ` in "${String(field)}"` : ""}, so what it did is not known`,
    "Look at the screen. If this repeats, close the instance with close_instance.",
  );
}

export function checkFailure({ code, message, fix, details }: Failure): Failure {
  const own = Object.entries(details).filter(([name]) => !RESERVED.includes(name));
  return new Failure(code, message.slice(0, MAX_WORDS), fix.slice(0, MAX_WORDS), Object.fromEntries(own));
}
