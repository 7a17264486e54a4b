// Where the models of `local` come from, each pinned to a revision, a size and a hash.
import type { Settings } from "../../base/settings/settings.ts";

export interface PinnedFile {
  /** In the repository. */
  path: string;
  bytes: number;
  sha256: string;
}

export interface ModelSource {
  title: string;
  licence: string;
  repository: string;
  revision: string;
  /** By their names in the models folder. */
  files: Record<string, PinnedFile>;
}

const TEXT: ModelSource[] = [
  {
    title: "PP-OCRv6 tiny text detector",
    licence: "Apache-2.0",
    repository: "PaddlePaddle/PP-OCRv6_tiny_det_onnx",
    revision: "2ba1506c0380b8f0b03dd142459aac66d4421f6c",
    files: {
      "text-detector.onnx": {
        path: "inference.onnx",
        bytes: 1_780_590,
        sha256: "193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8",
      },
    },
  },
  {
    title: "PP-OCRv6 tiny text recogniser",
    licence: "Apache-2.0",
    repository: "PaddlePaddle/PP-OCRv6_tiny_rec_onnx",
    revision: "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30",
    files: {
      "text-recogniser.onnx": {
        path: "inference.onnx",
        bytes: 4_462_639,
        sha256: "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
      },
      "text-recogniser.yml": {
        path: "inference.yml",
        bytes: 55_571,
        sha256: "66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1",
      },
    },
  },
];

const ICONS: ModelSource = {
  title: "OmniParser icon detector",
  licence: "AGPL-3.0",
  repository: "onnx-community/OmniParser-icon_detect",
  revision: "c85c12777c40d51f22246579d37eef1126f3c311",
  files: {
    "icon-detector.onnx": {
      path: "onnx/model.onnx",
      bytes: 12_136_163,
      sha256: "199626646b896fc40be49f30185f8c03a7ad066c24cb9ab73c17d0c6f3521f2c",
    },
  },
};

const CAPTIONS: ModelSource = {
  title: "Florence-2 captioner",
  licence: "MIT",
  repository: "onnx-community/Florence-2-base-ft",
  revision: "e88a44eaf3791a35eae0c5a47b3dbcd36e67eb6f",
  files: {
    "caption-vision.onnx": {
      path: "onnx/vision_encoder.onnx",
      bytes: 366_549_825,
      sha256: "d67258cdfdebfa21285dad9e7bd4bd99725236d0aaef9e474a1b24a6ec471351",
    },
    "caption-embed.onnx": {
      path: "onnx/embed_tokens.onnx",
      bytes: 157_560_044,
      sha256: "90cae3deb6406938c676a35b5246db02b478c9cc8cf93508361be80c05babf95",
    },
    "caption-encoder.onnx": {
      path: "onnx/encoder_model.onnx",
      bytes: 173_380_723,
      sha256: "cb0bccc232c64290397f5e1235eb3e1fa6ccf8c5afed9216480ee4eed80737fc",
    },
    "caption-decoder.onnx": {
      path: "onnx/decoder_model.onnx",
      bytes: 388_077_195,
      sha256: "16b40ea746ea09802a549be74c2eedc937c76025a1ea9baa040617ba0605306d",
    },
    "caption-vocab.json": {
      path: "vocab.json",
      bytes: 1_099_884,
      sha256: "394fdc63c71aabe0a9b97117f5d62fb5fcc4d59b2b3ea929a3929e6a53217b3c",
    },
  },
};

export const modelsFor = ({ vision_icons, vision_caption_ms }: Settings): ModelSource[] => [
  ...TEXT,
  ...(vision_icons === "omniparser" ? [ICONS] : []),
  ...(vision_caption_ms ? [CAPTIONS] : []),
];

export const fileNames = (settings: Settings): string[] =>
  modelsFor(settings).flatMap(({ files }) => Object.keys(files));
