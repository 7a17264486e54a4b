// Turns on the accessibility bridge of Java apps. It is not done for the whole instance, since every Java program
// would then print a note about it, and one with a runtime of its own would not start.
import { basename, join } from "node:path";
import { type AppCommand, scriptText } from "../../base/system/app-command.ts";
import { findProgram } from "../../base/system/programs.ts";
import { hasJavaBridge, JAVA_BRIDGE_JAR } from "../../base/system/toolkits.ts";

/** An app sets its own class path, which leaves only the boot class path to add to. */
const BRIDGE = [
  `-Xbootclasspath/a:${JAVA_BRIDGE_JAR}`,
  "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
];
/** A line of a script that starts the system's runtime: through Debian's java-wrappers, or by its plain name. */
const STARTS_JAVA = /^[^#\n]*(?<![^\s;&(])(run_java|run_jar|(\/usr\/bin\/)?java) +[-"$\w]/m;

type Environment = Record<string, string>;

/** The arguments and environment with which an app is started. They differ only where it is known to take the bridge. */
export function withJavaBridge({ start: [program], args }: AppCommand, env: Environment) {
  if (hasJavaBridge(program)) return { args: [...BRIDGE, ...args], env };
  const script = /^(ba|da)?sh$/.test(basename(program)) ? args.join("\n") : scriptText(program);
  if (!script || !STARTS_JAVA.test(script)) return { args, env };
  const runtimes = [findProgram("java"), ...(env.JAVA_HOME ? [join(env.JAVA_HOME, "bin/java")] : [])];
  if (!runtimes.every(hasJavaBridge)) return { args, env };
  return { args, env: { ...env, JAVA_TOOL_OPTIONS: [...BRIDGE, env.JAVA_TOOL_OPTIONS].join(" ").trim() } };
}
