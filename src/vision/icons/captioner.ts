// Names icons with Florence-2, for as long as a parse can spare.

import { readFileSync } from "node:fs";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { crop, type Frame } from "../../base/geometry.ts";
import { Recent } from "../../base/recent.ts";
import { pixelKey } from "../image/pixel-key.ts";
import { IMAGENET_RGB, imageTensor } from "../models/image-tensor.ts";
import { checkedFile, REINSTALL } from "../models/models.ts";
import type { Model, OnnxModels, Tensor } from "../models/onnx.ts";
import type { Icon } from "../reading.ts";

export type CaptionModels = Record<"vision" | "embed" | "encoder" | "decoder", Model>;

const SIDE = 768;
const LONGEST_CAPTION = 20;
const REMEMBERED_CAPTIONS = 5000;
/** The model's question for a short caption, in its tokens. Ġ is a space. */
const PROMPT = ["<s>", "What", "Ġdoes", "Ġthe", "Ġimage", "Ġdescribe", "?", "</s>"];

const integers = (values: number[]): Tensor => ({ data: BigInt64Array.from(values, BigInt), dims: [1, values.length] });

export class Captioner {
  private readonly known = new Recent<string>(REMEMBERED_CAPTIONS);
  private readonly tokens: Map<number, string>;
  private lastCostMs = 0;

  constructor(
    private readonly models: CaptionModels,
    private readonly vocabulary: Record<string, number>,
  ) {
    this.tokens = new Map(Object.entries(vocabulary).map(([token, id]) => [id, token]));
  }

  static async load(onnx: OnnxModels): Promise<Captioner> {
    const path = await checkedFile(onnx.folder, "caption-vocab.json");
    const vocabulary = await Promise.try(() => JSON.parse(readFileSync(path, "utf8"))).catch(
      dropped("reading the captioner's vocabulary"),
    );
    if (!PROMPT.every((token) => Number.isInteger(vocabulary?.[token]))) {
      throw new Failure("backend", `${path} is not Florence-2's vocabulary`, `Remove that file. ${REINSTALL}`);
    }
    const open = (part: string) => onnx.open(`caption-${part}.onnx`);
    const [vision, embed] = [await open("vision"), await open("embed")];
    const captioner = new Captioner(
      { vision, embed, encoder: await open("encoder"), decoder: await open("decoder") },
      vocabulary,
    );
    // This learns what a caption costs here, so that the first parse keeps to its budget too.
    await captioner.describe({ width: 1, height: 1, data: new Uint8Array(4) });
    return captioner;
  }

  /** Gives icons their captions, and says why some have none. It starts none that would end after `deadline`. */
  async label(frame: Frame, icons: Icon[], deadline: number, signal: AbortSignal): Promise<string | undefined> {
    let skipped = 0;
    for (const icon of icons) {
      signal.throwIfAborted();
      const picture = crop(frame, icon.box);
      const key = pixelKey(picture);
      let caption = this.known.get(key);
      if (caption === undefined && performance.now() + this.lastCostMs > deadline) skipped++;
      else caption ??= this.known.set(key, await this.describe(picture));
      if (caption) icon.caption = caption;
    }
    const cost = `One takes ${Math.round(this.lastCostMs)} ms here, and GLOVEBOX_VISION_CAPTION_MS is a parse's budget.`;
    return skipped ? `${skipped} icons have no caption yet. ${cost}` : undefined;
  }

  private async describe(picture: Frame): Promise<string> {
    const started = performance.now();
    const { vision, embed, encoder, decoder } = this.models;
    const idsOf = (tokens: string[]) => tokens.map((token) => this.vocabulary[token] ?? 0);
    const seen = await vision.run(imageTensor(picture, IMAGENET_RGB, [SIDE, SIDE]));
    const asked = await embed.run(integers(idsOf(PROMPT)));
    const data = new Float32Array(seen.data.length + asked.data.length);
    data.set(seen.data);
    data.set(asked.data, seen.data.length);
    const length = (seen.dims[1] ?? 0) + PROMPT.length;
    const mask = integers(new Array(length).fill(1));
    const states = await encoder.run({
      inputs_embeds: { data, dims: [1, length, data.length / length] },
      attention_mask: mask,
    });

    // BART's decoder starts with the end token, and then the start token.
    const ids = idsOf(["</s>", "<s>"]);
    while (ids.length < LONGEST_CAPTION) {
      const inputs_embeds = await embed.run(integers(ids));
      const logits = await decoder.run({ inputs_embeds, encoder_hidden_states: states, encoder_attention_mask: mask });
      const scores = logits.data.subarray(-(logits.dims[2] ?? 0));
      const next = scores.reduce((best, value, index) => (value > (scores[best] ?? 0) ? index : best), 0);
      if (next === ids[0]) break;
      ids.push(next);
    }
    this.lastCostMs = performance.now() - started;
    // Captions are English. Tokens for other bytes, and those in angle brackets, are left out.
    const text = ids.map((id) => this.tokens.get(id) ?? "").filter((token) => /^Ġ?[!-;=-~]+$/.test(token));
    return text.join("").replaceAll("Ġ", " ").replace(/\.$/, "").trim();
  }
}
