import { CHANNELS, SAMPLE_RATE } from "../../protocol/sound/format.ts";
import { byId, notify, report } from "./dom.ts";
import type { LiveScreen } from "./screen.ts";
import type { View } from "./view.ts";

/** How long a piece waits before it plays, so that the next can be late by as much. It grows on an uneven link. */
const [LEAST_CUSHION_S, MOST_CUSHION_S] = [0.1, 0.4];
/** With more than this queued the sound would trail the picture, so a piece is dropped. */
const MAX_QUEUED_S = 0.7;
const RETRY_MS = 1000;

/** Plays pieces of PCM one after the other, with no seam. */
class Player {
  private readonly context = new AudioContext({ sampleRate: SAMPLE_RATE });
  /** The frame of the context's clock at which the last piece ends. */
  private end = 0;
  private cushion = LEAST_CUSHION_S;

  /** `follows` says that the piece goes on from the last one. */
  play(bytes: Uint8Array<ArrayBuffer>, follows: boolean): void {
    const { context } = this;
    const now = context.currentTime * SAMPLE_RATE;
    if (this.end - now > MAX_QUEUED_S * SAMPLE_RATE) return;
    if (this.end <= now) {
      if (follows) this.cushion = Math.min(MOST_CUSHION_S, this.cushion * 1.5);
      this.end = Math.ceil(now + this.cushion * SAMPLE_RATE);
    }
    const samples = new Int16Array(bytes.slice().buffer);
    const buffer = context.createBuffer(CHANNELS, samples.length / CHANNELS, SAMPLE_RATE);
    for (let channel = 0; channel < CHANNELS; channel++) {
      const levels = buffer.getChannelData(channel);
      for (let at = 0; at < levels.length; at++) levels[at] = (samples[at * CHANNELS + channel] ?? 0) / 0x8000;
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.end / SAMPLE_RATE);
    this.end += buffer.length;
  }

  close(): void {
    this.context.close().catch(report);
  }
}

interface Listening {
  screen: LiveScreen;
  player: Player;
}

/** The speaker button. Until it is pressed the page asks for no sound, and it plays only the instance on show. */
export function showSound(view: View): void {
  const button = byId("sound", HTMLButtonElement);
  let listening: Listening | undefined;

  async function listen(own: Listening) {
    const { run } = own.screen.listed;
    let [follows, told] = [false, false];
    while (listening === own) {
      try {
        const { bytes } = await view.socket.request({ type: "listen", run });
        if (bytes.length && listening === own) own.player.play(bytes, follows);
        [follows, told] = [bytes.length > 0, false];
      } catch (cause) {
        if (listening === own && !told) notify(`No sound. ${cause instanceof Error ? cause.message : cause}`);
        told = true;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  function update() {
    const screen = view.live?.listed.sound && button.ariaPressed === "true" ? view.live : undefined;
    button.hidden = !view.chosen?.listed.sound;
    button.disabled = !view.live;
    if (screen === listening?.screen) return;
    listening?.player.close();
    listening = screen && { screen, player: new Player() };
    if (listening) listen(listening);
  }

  view.onChange(update);
  button.onclick = () => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    update();
  };
}
