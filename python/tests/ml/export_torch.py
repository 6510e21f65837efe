"""Writes the two ONNX files beside it with PyTorch's own exporter. The weights are random."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional


class Convolutional(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(1, 4, 3, padding=1)
        self.second = nn.Conv2d(4, 4, 2, groups=2)
        self.norm = nn.BatchNorm2d(4)
        self.dropout = nn.Dropout()
        self.last = nn.Linear(16, 3)

    def forward(self, x):
        x = functional.relu(functional.max_pool2d(self.first((x - 0.3) / 0.4), 2))
        x = self.norm(functional.relu(self.second(x)))
        x = functional.avg_pool2d(x, 2, stride=1)
        return self.last(self.dropout(x.view(x.size(0), -1)))


def export(model, example, name, **options):
    with torch.no_grad():
        for _ in range(30):
            model(torch.rand(32, *example.shape[1:]))
    torch.onnx.export(model.eval(), example, Path(__file__).with_name(name), input_names=["x"], **options)


if __name__ == "__main__":
    torch.manual_seed(0)
    export(Convolutional(), torch.rand(1, 1, 8, 8), "torch_convolutional.onnx", dynamic_axes={"x": {0: "batch"}})
    dense = nn.Sequential(nn.Flatten(), nn.Linear(12, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 3), nn.Softmax(1))
    export(dense, torch.rand(4, 3, 4), "torch_dense.onnx")
