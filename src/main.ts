/** Each role loads only its own code. */
async function run([role, ...rest]: string[]): Promise<number> {
  if (role === "__supervisor") await (await import("./supervisor/main.ts")).runSupervisor();
  else if (role === "__guest") return (await import("./guest/main.ts")).runGuest(rest);
  else if (role === "__reader") await (await import("./data/reader/main.ts")).runReader();
  else return (await import("./cli/main.ts")).runCli(role === undefined ? [] : [role, ...rest]);
  return 0;
}

const code = await run(process.argv.slice(2));
// Sockets, timers and workers would keep the process alive, so it exits as soon as its output has left.
process.stdout.write("", () => process.exit(code));
setTimeout(() => process.exit(code), 5000);
