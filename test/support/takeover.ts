import { greet, listEntries } from "../../src/protocol/registry.ts";

/** A connection to an instance's supervisor, like the one that a live view has. */
export async function supervisorOf(home, instance) {
  const entries = listEntries(`${home.env.GLOVEBOX_HOME}/run`);
  return (await greet(entries.find((entry) => entry.instance === instance))).link;
}

const KEYSYMS = { ctrl: 0xffe3, alt: 0xffe9, shift: 0xffe1 };

/** Takes control as the person, runs `work` with a function that presses a chord, and gives control back. */
export async function asPerson(home, instance, work) {
  const link = await supervisorOf(home, instance);
  const keysyms = (chord) => chord.split("+").map((key) => KEYSYMS[key] ?? key.charCodeAt(0));
  await link.call("takeControl", {});
  try {
    await work((chord) => link.call("gesture", { kind: "keys", chords: [keysyms(chord)] }), link);
  } finally {
    await link.call("giveBack", {}).finally(() => link.close());
  }
}
