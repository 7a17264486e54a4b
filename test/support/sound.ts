import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInside } from "./inside.ts";
import { supervisorOf } from "./takeover.ts";

export const RATE = 48_000;

/** Stereo PCM with a tone on the left, and silence on the right. */
export function tone(hertz, seconds) {
  const samples = new Int16Array(RATE * seconds * 2);
  for (let at = 0; at < RATE * seconds; at++) samples[at * 2] = 16_000 * Math.sin((2 * Math.PI * hertz * at) / RATE);
  return Buffer.from(samples.buffer);
}

export function channel(bytes, which = 0) {
  const samples = new Int16Array(new Uint8Array(bytes).buffer);
  return samples.filter((_, at) => at % 2 === which);
}

/** The frequency, to 10 Hz, that the samples have most often from one period to the tenth after. 0 for silence. */
export function frequencyOf(samples) {
  const rises = [];
  for (let at = 0, low = false; at < samples.length; at++) {
    if (low && samples[at] > 2000) rises.push(at);
    if (Math.abs(samples[at]) > 2000) low = samples[at] < 0;
  }
  const spans = rises.slice(10).map((at, index) => at - rises[index]);
  const median = spans.sort((a, b) => a - b)[spans.length >> 1];
  return median ? Math.round(RATE / median) * 10 : 0;
}

/** A command that plays a tone inside an instance. */
export function playing({ files_dir }, hertz, seconds) {
  writeFileSync(join(files_dir, `${hertz}.pcm`), tone(hertz, seconds));
  return `pacat --rate=${RATE} --latency-msec=200 ${hertz}.pcm`;
}

/** What a live view would be sent while `work` runs. */
export async function heardDuring(home, instance, work, watchOnly = false) {
  const link = await supervisorOf(home, instance);
  const listen = () => link.call("listen", { watchOnly, backlogMs: 2000 });
  const pieces = [await listen()];
  let isDone = false;
  const listening = (async () => {
    while (!isDone || pieces.at(-1).bytes) pieces.push(await listen());
  })();
  await work().finally(() => {
    isDone = true;
  });
  await listening.finally(() => link.close());
  return Buffer.concat(pieces.flatMap(({ bytes }) => bytes ?? []));
}

/** For an instance that was launched with `SCRIPT_RUNNER`. */
export async function toneHeardFrom(home, launched, hertz) {
  const heard = await heardDuring(home, launched.instance, () => runInside(launched, playing(launched, hertz, 1)));
  return frequencyOf(channel(heard));
}
