// Stands in for dist/library.d.ts until the package has been built, which Bun leaves to its first run.
export declare function connect(
  options?: unknown,
): Promise<"Run `bunx glovebox --version` once, to build glovebox and its types.">;
