// How far a video's sound is from its picture, where a real browser plays a film. It needs a quiet machine.
import { expect, setDefaultTimeout, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { makeHome } from "../support/glovebox.ts";
import { channel, frequencyOf, RATE } from "../support/sound.ts";

setDefaultTimeout(240_000);
/** The film flashes and beeps together. Its period is no multiple of the recorder's frame rate. */
const ON = "lt(mod(t,2.04),0.4)";

test.each(["chromium", "firefox-esr"])("a film in %s keeps its sound in step", async (browser) => {
  const home = makeHome({ GLOVEBOX_SOUND: "1" });
  const [film, page, video] = ["film.webm", "film.html", "video.webm"].map((name) => join(home.folder, name));
  try {
    const picture = `color=black:s=64x48:r=25:d=60,drawbox=c=white:t=fill:enable='${ON}'`;
    const sound = `aevalsrc='0.5*sin(2*PI*800*t)*${ON}':s=${RATE}:d=60`;
    await $`ffmpeg -v error -f lavfi -i ${picture} -f lavfi -i ${sound} -c:v libvpx -deadline realtime ${film}`;
    writeFileSync(
      page,
      `<video src="film.webm" loop style="width: 100%; height: 80vh; object-fit: fill"></video>
      <button onclick="document.querySelector('video').play()">Play</button>`,
    );
    const agent = await home.serve();
    await agent.ok("launch_app", { command: `${browser} file://${page}`, size: "640x480" });
    await agent.ok("click_element", { text: "Play" });
    expect((await home.cli(["video", "2", "--out", video, "--seconds", "22"])).code).toBe(0);

    const samples = channel(await $`ffmpeg -v quiet -i ${video} -f s16le -`.arrayBuffer());
    const filter = "fps=25,crop=20:20:100:220,scale=1:1";
    const light = await $`ffmpeg -v quiet -i ${video} -vf ${filter} -f rawvideo -pix_fmt gray -`.bytes();
    const flashes = [...light.keys()].filter((at) => light[at] > 128 && light[at - 1] <= 128).map((at) => at * 40);
    const loud = [...samples.keys()].filter((at) => Math.abs(samples[at]) > 4000);
    const beeps = loud.filter((at, index) => at - (loud[index - 1] ?? 0) > RATE).map((at) => (at * 1000) / RATE);
    const nearest = (beep) => flashes.map((flash) => flash - beep).sort((a, b) => Math.abs(a) - Math.abs(b))[0];
    const lags = beeps.map((beep) => Math.round(nearest(beep))).sort((a, b) => a - b);
    console.log(`${browser}: the picture follows the sound by ${lags.join(", ")} ms`);
    expect(frequencyOf(samples)).toBe(800);
    expect(lags.length).toBeGreaterThan(8);
    expect(Math.abs(lags[lags.length >> 1])).toBeLessThan(150);
  } finally {
    await home.close();
  }
});
