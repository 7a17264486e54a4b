import { auditLedger, auditUndisturbed } from "./audit.ts";
import { SECRET } from "./secret.ts";

/** Does a job on an instance that nobody else drives, saves it as a flow, and replays that with another value. */
export async function saveAndReplay(rig, target) {
  const name = `saved-${++rig.serial}`;
  const [first, second] = ["Omar", "Li Wei"].map((who) => `<${++rig.serial} ${who}>`);
  const call = async (tool, args, entry) => ({
    ...(await rig.call(rig.flowServer, tool, { ...args, instance: target.instance })),
    target,
    entry,
  });
  const jobWith = (line) => [
    ...(target.secret
      ? [["fill", { label: "Password", secret: SECRET.name, submit: true }, `secret ${SECRET.value}`]]
      : []),
    ["fill", { label: "Entry", value: line, submit: true }, line],
    ["click_element", { text: "Tools > More > Echo" }, "menu Echo"],
    ["click_element", { text: "Bravo" }, "button Bravo"],
  ];
  // A server is told once that a number has a new instance.
  await call("get_screen_size", {});
  const calls = [];
  for (const step of jobWith(first)) calls.push(await call(...step));
  calls.push(await call("save_flow", { name, first: -calls.length, params: { line: first } }));
  const replay = await call("run_flow", { name, params: { line: second } });
  calls.push({ ...replay, holds: ({ status }) => status === "done" });
  const replayed = jobWith(second).map(([, , entry]) => ({ ...replay, entry }));
  return { calls, problems: [...auditUndisturbed(calls), ...(await auditLedger(target, [...calls, ...replayed]))] };
}
