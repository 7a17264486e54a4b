import { mkdtempSync, rmSync } from "node:fs";
import { debianPackages } from "../../support/outside.ts";

/** Installs a job's `packages`, and has its `seed` fill a new `folder`, which disposal deletes. A step starts the app. */
export async function prepareFiles(name, { packages, seed }) {
  debianPackages(packages);
  using stack = new DisposableStack();
  const folder = mkdtempSync(`/tmp/glovebox-${name}-`);
  stack.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  await seed?.({ folder });
  return Object.assign(stack.move(), { folder });
}
