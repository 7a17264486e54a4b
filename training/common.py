"""What the networks share: their layers, the training loop and the export."""

import io
import itertools
import time
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

ROOT = Path(__file__).parent.parent
WORK = ROOT / ".tools/icon-training-1"

torch.manual_seed(1)
torch.set_num_threads(1)
torch.set_flush_denormal(True)


def convolution(inputs, outputs, stride=1, dilation=1):
    layer = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


class Residual(nn.Sequential):
    def forward(self, features):
        return features + super().forward(features)


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan et al., 2024). It needs far fewer samples than Adam here."""

    def __init__(self, weights, lr):
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights)).lerp_(weights.grad, 0.1)
                step = weights.grad.lerp(momentum, 0.9).reshape(len(weights), -1)
                step /= step.norm() + 1e-7
                for _ in range(4):
                    square = step @ step.T
                    step = torch.addmm(step, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445)
                weights.mul_(1 - group["lr"] * 0.03).sub_(step.view(weights.shape), alpha=group["lr"])


def train(network, batches, loss_at, steps, pace, checkpoint):
    """Goes on from the checkpoint, if there is one. `pace` has the learning rate at some shares of the steps."""
    hidden = [weights for weights in network.parameters() if weights.dim() == 4 and weights.shape[2] == 3][1:]
    others = [weights for weights in network.parameters() if not any(weights is one for one in hidden)]
    rates = {Muon(hidden, 0.025): 0.025, torch.optim.AdamW(others, weight_decay=0.05, fused=True): 0.003}
    parts, done, total = [network, *rates], 0, 0.0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states):
            part.load_state_dict(state)
    for step, batch in itertools.islice(enumerate(batches, 1), done, steps):
        torch.manual_seed(step)
        loss = loss_at(step, batch)
        network.zero_grad()
        loss.backward()
        for optimiser, rate in rates.items():
            optimiser.param_groups[0]["lr"] = rate * min(step / 40, float(np.interp((step - 1) / steps, list(pace), list(pace.values()))))
            optimiser.step()
        total += loss.item()
        if step % 100 == 0:
            print(f"step {step}: loss {total / 100:.3f}, {time.process_time():.0f} s of CPU", flush=True)
            total = 0.0
            torch.save((step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".draft"))
            checkpoint.with_suffix(".draft").replace(checkpoint)


def export(network, example, varying, path):
    """Weights are stored in 16 bits, which halves the file. `varying` names the input's axes whose size may vary."""
    written = io.BytesIO()
    names = {"input_names": ["input"], "output_names": ["output"], "dynamic_axes": {"input": varying}}
    torch.onnx.export(network.eval(), example, written, opset_version=17, dynamo=False, **names)
    model = onnx.load_from_string(written.getvalue())
    for weights in model.graph.initializer:
        if weights.data_type != TensorProto.FLOAT:
            continue
        name, half = weights.name, f"{weights.name}.half"
        weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), half))
        model.graph.node.insert(0, helper.make_node("Cast", [half], [name], to=TensorProto.FLOAT))
    onnx.checker.check_model(model)
    onnx.save(model, path)
