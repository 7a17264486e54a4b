"""Trains the detector of controls on the screens of detector-data.ts: `python training/detector.py [STEPS] [FOLDER]`."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from common import ROOT, WORK, Residual, convolution, export, train

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 2200
FOLDER = Path(sys.argv[2]) if len(sys.argv) > 2 else ROOT / "src/vision/icons/trained"
# In the order of KINDS in src/vision/icons/detector.ts.
KINDS = ["icon", "button", "field", "checkbox", "checkbox checked", "radio", "radio checked"]
STRIDE, CROP, BATCH = 8, 160, 16

about = json.loads((WORK / "detector.json").read_text())
width, height = about["width"], about["height"]
screens = torch.from_numpy(np.fromfile(WORK / "detector.pixels", np.uint8)).view(-1, 1, height, width)


class Edges(nn.Conv2d):
    """Filters that sum to nothing, and a curve that lifts faint edges: a disabled icon then looks like any other."""

    def forward(self, pixels):
        weights = self.weight - self.weight.mean((2, 3), keepdim=True)
        return F.softsign(F.conv2d(F.pad(pixels, (1, 1, 1, 1), "replicate"), weights / 12, stride=2))


class Chances(nn.Module):
    """For each cell: the chance of each kind, then how many pixels away the control's four sides are."""

    def forward(self, scores):
        return torch.cat([scores[:, : len(KINDS)].sigmoid(), STRIDE * scores[:, len(KINDS) :].exp()], 1)


network = nn.Sequential(
    Edges(1, 8, 4, bias=False),
    *convolution(8, 24, 2),
    *convolution(24, 40, 2),
    Residual(*convolution(40, 40)),
    Residual(*convolution(40, 40, dilation=2)),
    Residual(*convolution(40, 40, dilation=3)),
    nn.Conv2d(40, 64, 1),
    nn.ReLU(),
    nn.Conv2d(64, len(KINDS) + 4, 1),
).to(memory_format=torch.channels_last)
nn.init.constant_(network[-1].bias[: len(KINDS)], -4)


def targets(controls, left, top):
    """A control is told by the cells along its middle. Its other cells are neither right nor wrong."""
    cells = CROP // STRIDE
    kinds, counts = np.zeros((len(KINDS), cells, cells), np.float32), np.ones((len(KINDS), cells, cells), np.float32)
    sides = np.zeros((4, cells, cells), np.float32)
    middles = (np.arange(cells) + 0.5) * STRIDE
    near = controls[(controls[:, 1] < left + CROP) & (controls[:, 1] + controls[:, 3] > left)]
    for kind, x, y, across, down in near[(near[:, 2] < top + CROP) & (near[:, 2] + near[:, 4] > top)]:
        kind, x, y = int(kind), x - left, y - top
        dx, dy = np.abs(middles - x - across / 2)[None], np.abs(middles - y - down / 2)[:, None]
        counts[kind][(dx <= across / 2 - 1) & (dy <= down / 2 - 1)] = 0
        if min(y, CROP - y - down) < -2 or min(x + across, CROP - x) < min(across - 2, 40):
            continue
        told = (dx <= max(4.5, (across - down) / 2)) & (dy <= 4.5)
        kinds[kind][told] = counts[kind][told] = 1
        for side, distance in enumerate([middles[None] - x, middles[:, None] - y, x + across - middles[None], y + down - middles[:, None]]):
            sides[side][told] = np.broadcast_to(distance, told.shape)[told].clip(1, 48)
    return kinds, counts, sides


def batches():
    # Icons come last, so that one on a button keeps its own sides.
    boxes = [np.array(sorted(([KINDS.index(kind), *box] for kind, *box in one), reverse=True)) for one in about["controls"]]
    for step in itertools.count():
        random = np.random.default_rng(step)
        places = [(random.integers(len(screens)), random.integers(width - CROP), random.integers(height - CROP)) for _ in range(BATCH)]
        pixels = torch.stack([screens[at, :, top : top + CROP, left : left + CROP] for at, left, top in places])
        yield pixels, *(torch.from_numpy(np.stack(part)) for part in zip(*(targets(boxes[at], left, top) for at, left, top in places)))


def loss_at(_, batch):
    pixels, kinds, counts, sides = batch
    scores = network((pixels * (0.6 + 0.7 * torch.rand(BATCH, 1, 1, 1))).contiguous(memory_format=torch.channels_last))
    told = sides > 0
    found = F.binary_cross_entropy_with_logits(scores[:, : len(KINDS)], kinds, counts, reduction="sum") / (BATCH * 12)
    return found + 2 * (scores[:, len(KINDS) :][told] - (sides[told] / STRIDE).log()).abs().sum() / (told.sum() + 1)


if __name__ == "__main__":
    train(network, batches(), loss_at, STEPS, {0.5: 1, 1: 0}, WORK / "detector.pt")
    whole = nn.Sequential(network.to(memory_format=torch.contiguous_format), Chances())
    export(whole, torch.zeros(1, 1, CROP, CROP), {2: "height", 3: "width"}, FOLDER / "detector.onnx")
