// A page's dates and times, as Firefox's tree has them.
import { Failure, quote } from "../../../base/errors.ts";
import type { AccessibilityBus } from "../bus.ts";
import { isInWebPage } from "../loose-text.ts";
import { has, ROLE } from "../roles.ts";
import { readText } from "../text.ts";
import type { Accessible } from "../tree.ts";
import type { NativeFieldKind } from "./kind.ts";

type Unit = "year" | "month" | "day" | "hour" | "minute" | "second" | "half";
type Parts = Partial<Record<Unit, Accessible>>;
const ISO =
  /^(?:(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d))?T?(?:(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?)?$/;

/** Only its name tells a part, since their order is the locale's. In another language, the parts are filled one by one. */
const UNITS: Record<string, Unit> = {
  Year: "year",
  Month: "month",
  Day: "day",
  Hours: "hour",
  Minutes: "minute",
  Seconds: "second",
  "AM/PM": "half",
};

const inputsOf = ({ children }: Accessible) => children.filter(({ role }) => role !== ROLE.pushButton);

const partsOf = (node: Accessible): Parts => Object.fromEntries(inputsOf(node).map((part) => [UNITS[part.name], part]));

/** As its page has it: empty until every part is set. Undefined where the half of the day is not in English. */
async function readIso(bus: AccessibilityBus, parts: Parts): Promise<string | undefined> {
  const read = async ([unit, { ref }]: [string, Accessible]) => [unit, (await readText(bus, ref)) ?? ""];
  const { half, ...texts }: Record<string, string> = Object.fromEntries(
    await Promise.all(Object.entries(parts).map(read)),
  );
  if (!Object.values(texts).every((text) => /^\d+$/.test(text)) || half?.startsWith("-")) return "";
  if (half && !/^[AP]/i.test(half)) return undefined;
  if (half) texts.hour = String((Number(texts.hour) % 12) + (/^P/i.test(half) ? 12 : 0)).padStart(2, "0");
  const join = (units: Unit[], mark: string) => units.flatMap((unit) => texts[unit] ?? []).join(mark);
  return [join(["year", "month", "day"], "-"), join(["hour", "minute", "second"], ":")].filter(Boolean).join("T");
}

/** It is a row of spin buttons, each of which is clicked and typed into. */
export const webDate: NativeFieldKind = {
  matches: (node) =>
    has(node.states, "editable") &&
    node.children[0]?.role === ROLE.spinButton &&
    inputsOf(node).every(({ name }) => UNITS[name]) &&
    isInWebPage(node),
  type: () => "input",
  content: async (node, { bus }) => ({ value: await readIso(bus, partsOf(node)) }),
  async fill(field, value) {
    await field.reveal();
    const parts = partsOf((await field.reread()).node);
    const wanted: Partial<Record<Unit, string>> = { ...ISO.exec(value)?.groups };
    if (parts.half && wanted.hour) {
      const hour = Number(wanted.hour);
      [wanted.hour, wanted.half] = [String(hour % 12 || 12).padStart(2, "0"), hour < 12 ? "A" : "P"];
    }
    const units = new Set([...Object.keys(parts), ...Object.keys(wanted)] as Unit[]);
    if (units.values().some((unit) => Boolean(parts[unit]) !== Boolean(wanted[unit]))) {
      const example = [parts.year && "2026-03-31", parts.hour && `14:30${parts.second ? ":00" : ""}`];
      const fix = `Write it like "${example.filter(Boolean).join("T")}".`;
      throw new Failure("usage", `${quote(value)} is no value for ${field.name}`, fix);
    }
    const listed = await field.readApp();
    for (const [unit, { ref }] of Object.entries(parts)) {
      const part = listed.find(({ node }) => node.ref[1] === ref[1]);
      if (part) await field.clickOther(part, `the ${unit} of ${field.name}`);
      if (part) await field.type(wanted[unit as Unit] ?? "");
    }
    return { expected: value, read: () => readIso(field.bus, parts) };
  },
};
