"""Trains the icon namer on the samples of namer-data.ts: `python training/namer.py [STEPS] [FOLDER]`."""

import itertools
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from common import ROOT, WORK, Residual, convolution, export, train

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
FOLDER = Path(sys.argv[2]) if len(sys.argv) > 2 else ROOT / "src/vision/icons/trained"
SIDE, BATCH = 24, 128
# The names are noisy. A sample whose answer is less likely than this stops pulling on the weights.
NOISE = 0.15

about = json.loads((WORK / "namer.json").read_text())
classes, turns = about["classes"], about["turns"]
mirrors = torch.tensor([turn != "." for turn in turns])
rotates = torch.tensor([turn in "rt" for turn in turns])
mirrored = torch.tensor([classes.index(turn[1:]) if turn[0] == ">" else at for at, turn in enumerate(turns)])


class Bytes(nn.Module):
    """Takes the planes as glyph.ts makes them."""

    def forward(self, pixels):
        return (pixels - torch.tensor([0.0, 128.0]).view(1, 2, 1, 1)) * torch.tensor([1 / 255, 1 / 127]).view(1, 2, 1, 1)


network = nn.Sequential(
    *convolution(2, 16),
    *convolution(16, 48, 2),
    Residual(*convolution(48, 48)),
    *convolution(48, 96, 2),
    Residual(*convolution(96, 96)),
    *convolution(96, 160, 2),
    nn.Flatten(),
    nn.Linear(160 * 9, 384, bias=False),
    nn.BatchNorm1d(384),
    nn.ReLU(inplace=True),
    nn.Dropout(0.15),
    nn.Linear(384, len(classes)),
).to(memory_format=torch.channels_last)


def augmented(pictures, right):
    """Mirrors and turns what keeps its meaning that way, and bends some pictures, as another designer's hand would."""
    chance = lambda share: torch.rand(BATCH) < share
    where = lambda some, changed: torch.where(some.view(-1, 1, 1, 1), changed, pictures)
    flip = mirrors[right[:, 0]] & chance(0.4)
    pictures = where(flip, pictures.flip(3))
    right = torch.where(flip.view(-1, 1) & (right >= 0), mirrored[right], right)
    pictures = where(rotates[right[:, 0]] & chance(0.2), pictures.transpose(2, 3))
    pictures = where(rotates[right[:, 0]] & chance(0.15), pictures.flip(2))
    bent = BATCH * 2 // 3
    grid = F.affine_grid(torch.eye(2, 3).expand(bent, 2, 3), [bent, 2, SIDE, SIDE], align_corners=False)
    bends = F.interpolate(torch.randn(bent, 2, 4, 4) * 0.05, size=SIDE, mode="bilinear", align_corners=True)
    pictures[:bent] = F.grid_sample(pictures[:bent], grid + bends.permute(0, 2, 3, 1), align_corners=False)
    return pictures.contiguous(memory_format=torch.channels_last), right


def loss_of(scores, right, noise):
    """Any of a sample's answers will do, and its first is a little better."""
    logs = scores.log_softmax(1)
    likely = logs.gather(1, right.clamp(min=0)).exp() * (right >= 0)
    likely = likely[:, 0] + 0.6 * likely[:, 1:].sum(1)
    return -(likely + noise).log().mean() - 0.02 * logs.mean()


def batches():
    """Goes through the parts again and again, and waits for one that is still being drawn."""
    for turn in itertools.count():
        path = WORK / f"namer-{turn % about['parts']}.samples"
        while not path.exists():
            time.sleep(1)
        samples = torch.from_numpy(np.fromfile(path, np.uint8)).view(-1, 2 * SIDE * SIDE + 4)
        for chosen in torch.randperm(len(samples), generator=torch.Generator().manual_seed(turn)).split(BATCH):
            planes, answers = samples[chosen].split(2 * SIDE * SIDE, 1)
            yield planes.reshape(-1, 2, SIDE, SIDE), torch.where(answers == 255, -1, answers.long())


def loss_at(step, batch):
    pictures, right = augmented(Bytes()(batch[0].float()), batch[1])
    return loss_of(network(pictures), right, 1e-9 + NOISE * (step / STEPS) ** 2)


if __name__ == "__main__":
    train(network, batches(), loss_at, STEPS, {0.2: 1, 1: 0}, WORK / "namer.pt")
    whole = nn.Sequential(Bytes(), network.to(memory_format=torch.contiguous_format), nn.Softmax(1))
    export(whole, torch.zeros(1, 2, SIDE, SIDE), {0: "icons"}, FOLDER / "namer.onnx")
    (FOLDER / "namer.json").write_text(json.dumps(classes[1:], indent=2) + "\n")
