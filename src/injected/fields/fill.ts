// Runs a kind's `fill`. Each call from the guest waits for the last step's input to arrive, runs the kind up to its
// next step, and returns that step. After the last one it reads the field back. guest/elements/fill-page.ts is the
// other half.
import { gone, notAField, readOnly } from "../../base/element-errors.ts";
import { Failure, type FailureFields } from "../../base/errors.ts";
import type { Box } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { isSecret } from "../dom/states.ts";
import { nextTask, waitFor } from "../dom/wait.ts";
import { type ClickResult, clickResult } from "../input/hit-target.ts";
import { endKeyGuard } from "../input/key-guard.ts";
import { type Located, locate, resolve, type Sought } from "../input/locate.ts";
import { countSince, keyCount, received, waitForKeys } from "../input/received.ts";
import { fieldKindAs, trustedLabel } from "../listing/controls.ts";
import { controlType } from "../listing/listed.ts";
import type { FieldKind, FillRequest, Setting, Step, Steps } from "./kind.ts";
import { leave } from "./steps.ts";

const MAX_VALUE = 2000;

export interface ReadBack {
  verified: boolean | null;
  /** Missing for a secret. */
  value: string | undefined;
  warning: string | undefined;
  match: Setting["match"];
  onReturn: FieldKind["onReturn"];
  /** The number of the element that takes the field's keys. */
  keyboard: number;
}

export type FillReply = { step: Step<number> } | { done: ReadBack } | { failure: FailureFields };

/** What the guest has done for the last step. */
export interface Progress {
  clickedAt?: number;
  /** How many keys it has pressed. */
  keys?: number;
  failure?: FailureFields;
  requesting?: boolean;
}

/** The fill that is under way, and how many keys had come before its current step. The guest runs one at a time. */
let current: { steps: Steps<ReadBack>; keysBefore: number } | undefined;

const isReadOnly = (field: Element, kind: FieldKind) =>
  kind.isReadOnly?.(field) ?? (field.ariaReadOnly === "true" || ("readOnly" in field && field.readOnly === true));

async function* fillAndReadBack(field: Element, kind: FieldKind | undefined, request: FillRequest): Steps<ReadBack> {
  if (!kind?.fill) throw notAField(request.name);
  if (isReadOnly(field, kind)) throw readOnly(request.name);
  const result = yield* kind.fill(field, request);
  // The comparison is made here, so that a password never leaves the page.
  const setting: Setting = typeof result === "string" ? { holds: () => kind.value(field) === result } : result;
  const readBack = () => waitFor(() => field.isConnected && setting.holds(), PAGE_MS.readBack);
  let verified = await readBack();
  const keyboard = numberOf(setting.keyboard?.() ?? field);
  if (request.commit) {
    yield* leave();
    verified = await readBack();
  }
  if (!field.isConnected) throw gone(request.name);
  const value = setting.value ? setting.value() : kind.value(field);
  return {
    verified,
    value: kind.type(field) === "input" && isSecret(field) ? undefined : value?.slice(0, MAX_VALUE),
    match: setting.match,
    warning: setting.warning?.(),
    onReturn: setting.ignoresReturn ? undefined : kind.onReturn,
    keyboard,
  };
}

async function advance(steps: Steps<ReadBack>, { failure, requesting }: Progress = {}): Promise<FillReply> {
  current = undefined;
  try {
    const { done, value } = await (failure ? steps.throw(Failure.fromFields(failure)) : steps.next(requesting));
    if (done) return { done: value };
    current = { steps, keysBefore: keyCount() };
    return { step: value.do === "click" ? { ...value, element: numberOf(value.element) } : value };
  } catch (cause) {
    return { failure: Failure.from(cause).fields() };
  }
}

/** With `holes`, as `locate` takes them, a first step that clicks comes with its element's place. */
export async function startFill(
  sought: Sought,
  request: FillRequest,
  holes: Box[] | null,
): Promise<{ reply: FillReply; label?: string; located?: Located }> {
  cancelFill();
  const field = sought.succession ? resolve(sought)?.element : elementByNumber(Number.parseInt(sought.ref, 10));
  if (!field) return { reply: { failure: gone(request.name).fields() } };
  const type = sought.ref.includes("/") ? undefined : controlType(field);
  const label = type && trustedLabel(field, type);
  const reply = await advance(fillAndReadBack(field, type && fieldKindAs(field, type), request));
  const clicked = "step" in reply && reply.step.do === "click" && reply.step.element;
  return {
    reply,
    label,
    located: holes && clicked ? locate(sought.succession ? sought : { ref: String(clicked) }, holes, true) : undefined,
  };
}

/** Ends a fill whose step the guest could not carry out. */
export function cancelFill(): void {
  current = undefined;
  endKeyGuard();
}

/** There is no `reply` after a click that did not get to its element: the same step is still to be done. */
export async function continueFill(progress: Progress): Promise<{ click?: ClickResult; reply?: FillReply }> {
  if (!current) throw new Error("no fill is under way");
  const { steps, keysBefore } = current;
  const { clickedAt, keys } = progress;
  const click = clickedAt === undefined ? undefined : await handledClick(clickedAt);
  if (click === "blocked" || click === "lost") return { click };
  if (keys) await waitForKeys(() => keyCount() >= keysBefore + keys);
  return { click, reply: await advance(steps, progress) };
}

async function handledClick(since: number): Promise<ClickResult> {
  if (countSince("release", since) === 0) {
    // A list that opens on the press takes the release, so that may never come.
    await received("release", since, 1);
    // The page's own listeners run after this script's.
    await nextTask();
  }
  return clickResult();
}
