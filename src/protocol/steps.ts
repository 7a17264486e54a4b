// The action log as it is stored: a folder for each run, with one JSON step a line and the trace's screens.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { readIfPresent } from "../base/files.ts";
import type { Point } from "../base/geometry.ts";

/** On every line, since a long log loses its first ones. It covers the screens too. */
export const STEPS_VERSION = 1;

/** What a front end says of a tool call. It holds no typed text. */
export interface LogEntry {
  action: string;
  detail: string;
  ok: boolean;
  ms: number;
  error?: string;
}

export interface Step extends LogEntry {
  version: number;
  /** Counts from 1. */
  step: number;
  /** When it ended, in ISO form. */
  at: string;
  by: "agent" | "person" | "glovebox";
  /** Where the pointer went, in screen pixels. */
  points?: Point[];
  /** The number of the PNG file that holds the screen after it. */
  screen?: number;
}

export const runsFolder = (logs: string, instance: number): string => join(logs, `${instance}.runs`);
export const stepsPath = (folder: string): string => join(folder, "steps.jsonl");
export const screenPath = (folder: string, screen: number): string => join(folder, `${screen}.png`);

/** The numbers of the runs that an instance's number has had, the latest first. */
export function listRuns(runs: string): number[] {
  const names = existsSync(runs) ? readdirSync(runs).filter((name) => /^\d+$/.test(name)) : [];
  return names.map(Number).sort((a, b) => b - a);
}

function parseLine(line: string): Step | undefined {
  try {
    return line ? JSON.parse(line) : undefined;
  } catch (cause) {
    // A full disk or a crash cuts a line short.
    logDropped("reading a line of the action log", cause);
    return undefined;
  }
}

export function readSteps(folder: string): Step[] {
  const lines = (readIfPresent(stepsPath(folder)) ?? "").split("\n").map((line) => parseLine(line.trim()));
  if (lines.some((step) => Number(step?.version) > STEPS_VERSION))
    throw new Failure("refused", `${stepsPath(folder)} was written by a newer glovebox`, "Read it with that release.");
  return lines.filter((step): step is Step => step?.version === STEPS_VERSION && typeof step.action === "string");
}
