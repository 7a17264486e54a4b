// A project that uses the library, for the tests of each way to install it.
import { expect } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, UNDER_DENO } from "./glovebox.ts";

export const RUNTIMES = { Node: ["node"], Bun: [process.execPath], Deno: [UNDER_DENO[0], "run", "-A"] };

/** Each line that ends in "wrong" must fail, and no other. */
const TYPED = `import { connect, GloveboxError, type Output } from "glovebox";
await using box = await connect({ isolation: "sandbox", allow: ["example.com"] });
const { instance, warnings } = await box.launch_app({ command: "xterm", from: 2 });
warnings?.map((warning) => warning.length);
const labels: string[] = (await box.parse_screen({ instance })).elements.map(({ label }) => label);
const image: Uint8Array = (await box.screenshot()).image;
const text: string | undefined = (await box.browser({ action: "text" })).text;
const ran: Output<"terminal_execute"> = await box.terminal_execute({ command: "true" });
await box.batch({ steps: [{ tool: "fill", args: { label: "User", value: "ana" } }] });
await box.close_instance({ instance }).catch((error) => error instanceof GloveboxError && error.fix.length);
await box.launch_app({ command: 7 }); // wrong
await box.launch_app(); // wrong
await box.click_element({ txet: "Save" }); // wrong
await box.browser({ action: "fly" }); // wrong
await box.click({ x: 1, y: 1, button: "top" }); // wrong
await box.batch({ steps: [{ tool: "click", args: { x: "left", y: 1 } }] }); // wrong
(await box.parse_screen({ compact: true })).elements.map(({ label }) => label); // wrong
(await box.get_screen_size()).depth; // wrong
await box.fly(); // wrong
await connect({ isolation: "glass" }); // wrong
`;

/** A line for each field that a released result has, which fails unless its type has it too. */
function releasedFields() {
  const results = JSON.parse(readFileSync(join(ROOT, "test/released/0.1.0/results.json"), "utf8"));
  const lines = Object.values(results)
    .filter(({ ok, action }) => ok === "true" && action)
    .flatMap((shape) => Object.keys(shape).map((path) => `Output<${shape.action}>["${/\w+/.exec(path)[0]}"],`));
  return `export type Released = [\n${[...new Set(lines)].join("\n")}\n];\n`;
}

const PROGRAM = `import { connect, GloveboxError } from "glovebox";
declare const console: { log(text: string): void };
const failure = (error: unknown) => error instanceof GloveboxError && [error.code, error.fix !== "", error.details.action];
const seen: Record<string, unknown> = {};
{
  await using box = await connect({ vision: "none" });
  seen.instance = (await box.launch_app({ command: "xterm", size: "300x200" })).instance;
  const { image, image_format } = await box.screenshot();
  seen.image = [image instanceof Uint8Array, String.fromCharCode(...image.subarray(1, 4)), image_format];
  seen.output = (await box.terminal_execute({ command: "echo 東京" })).stdout;
  seen.failure = await box.click({ x: 900, y: 900 }).catch(failure);
}
await using later = await connect();
seen.left = (await later.list_instances()).count;
console.log(JSON.stringify(seen));
`;

/** Compiles a project that has only glovebox in its node_modules, and expects errors on the wrong lines alone. */
export async function compileConsumer(folder) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", lib: ["es2022"], types: [] };
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, type: "module" }));
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["typed.ts", "program.ts"] }));
  writeFileSync(join(folder, "typed.ts"), TYPED + releasedFields());
  writeFileSync(join(folder, "program.ts"), PROGRAM);
  const { stdout } = await run([process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")], {}, { cwd: folder });
  const failed = [...stdout.matchAll(/^(\S+\(\d+),\d+\): error/gm)].map(([, place]) => place);
  const wrong = TYPED.split("\n").flatMap((line, at) => (line.endsWith("wrong") ? `typed.ts(${at + 1}` : []));
  expect([...new Set(failed)], stdout).toEqual(wrong);
}

/** Runs the program that `compileConsumer` made. */
export async function runConsumer(folder, runtime, env) {
  const { code, stdout, stderr } = await run([...RUNTIMES[runtime], "program.js"], env, { cwd: folder });
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    instance: 2,
    image: [true, "PNG", "png"],
    output: "東京\n",
    failure: ["usage", true, "click"],
    left: 0,
  });
}
