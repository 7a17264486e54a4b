import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readIfPresent } from "../base/files.ts";
import { STEPS_VERSION, type Step, screenPath } from "../protocol/steps.ts";
import { replayShell } from "./documents.ts";
import type { Replay } from "./messages.ts";

/** Writes a run's replay, one screen at a time and by rename. Returns how many screens it holds. */
export function writeTrace(path: string, folder: string, instance: number, steps: Step[]): number {
  const draft = `${path}.${process.pid}.tmp`;
  const file = openSync(draft, "w", 0o600);
  const data = (id: string, text: string) =>
    writeFileSync(file, `<script type="text/plain" id="${id}">${text}</script>\n`);
  try {
    const [head, tail] = replayShell();
    const replay: Replay = { version: STEPS_VERSION, instance, steps };
    writeFileSync(file, head);
    data("replay", JSON.stringify(replay).replaceAll("<", "\\u003c"));
    let kept = 0;
    for (const screen of new Set(steps.map((step) => step.screen))) {
      const png =
        screen !== undefined && Number.isInteger(screen) && readIfPresent(screenPath(folder, screen), "base64");
      if (!png) continue;
      data(`screen-${screen}`, png);
      kept++;
    }
    writeFileSync(file, tail);
    renameSync(draft, path);
    return kept;
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}
