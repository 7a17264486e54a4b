import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { proc } from "../support/processes.ts";

const MEMORY_MB = 1024;

/** Fuzzes the parsers whose names match `only` in a child, which is killed if it passes its memory, or its time for one parser. */
export async function fuzz({ seed, cases, only = "" }) {
  const home = mkdtempSync("/tmp/glovebox-test-");
  const argv = [join(import.meta.dirname, "fuzz-child.ts"), home, seed, cases, only].map(String);
  const child = spawn(process.execPath, argv, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const limitMs = 60_000 + cases * 20;
  const results = [];
  let [parser, begun, peakMb, passed] = ["the start", performance.now(), 0, undefined];
  const watch = setInterval(() => {
    peakMb = Math.max(peakMb, Math.round((/^VmHWM:\s+(\d+)/m.exec(proc(child.pid, "status"))?.[1] ?? 0) / 1024));
    if (peakMb > MEMORY_MB) passed = `${MEMORY_MB} MB`;
    if (performance.now() - begun > limitMs) passed = `${limitMs} ms`;
    if (passed) child.kill("SIGKILL");
  }, 20);
  try {
    for await (const line of createInterface(child.stdout)) {
      const result = JSON.parse(line);
      if (result.begins) [parser, begun] = [result.begins, performance.now()];
      else results.push(result);
    }
    const [code, signal] = await closed;
    if (code !== 0) results.push({ parser, fault: passed ? `it passed ${passed}` : `it ended with ${code ?? signal}` });
    return { results, peakMb };
  } finally {
    clearInterval(watch);
    rmSync(home, { recursive: true });
  }
}
