"""Turns an OmniParser icon_detect checkpoint, which is published for PyTorch only, into icon-detector.onnx.

    pip install torch ultralytics onnx
    python build/export-icon-detector.py icon_detect/model.pt "$GLOVEBOX_MODELS/icon-detector.onnx"

The result is AGPL-3.0, as the checkpoint is.
"""

import os
import pkgutil
import sys

os.environ["YOLO_OFFLINE"] = "true"  # Keeps ultralytics from reporting usage.

import torch

LAYERS = ("torch.nn.modules.", "ultralytics.nn.")
SETTINGS = ("ultralytics.utils.loss.", "ultralytics.utils.tal.", "ultralytics.utils.IterableSimpleNamespace")


def load(path):
    """A checkpoint is a pickle, which can run code: only the classes of a YOLO network are let in."""
    names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    foreign = [name for name in names if not name.startswith(LAYERS + SETTINGS)]
    if foreign:
        sys.exit(f"{path} is not a plain YOLO checkpoint: it refers to {', '.join(foreign)}")
    with torch.serialization.safe_globals([pkgutil.resolve_name(name) for name in names]):
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    return (checkpoint.get("ema") or checkpoint["model"]).float().eval().fuse(verbose=False)


def export(source, target):
    model = load(source)
    head = model.model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    torch.onnx.export(
        model,
        torch.zeros(1, 3, 640, 640),
        target,
        input_names=["images"],
        output_names=["output0"],
        dynamic_axes={"images": {2: "height", 3: "width"}, "output0": {2: "boxes"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(*sys.argv[1:])
