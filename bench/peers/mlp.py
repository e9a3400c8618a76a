"""The mlp recipe in PyTorch, with autograd and SGD. Prints a JSON line for each epoch."""

import json
import math
import sys
import time

import numpy as np
import torch
from torch import nn

import data

BATCH, RATE, L2 = 20, 0.01, 0.0001


def build() -> nn.Sequential:
    hidden, top = nn.Linear(784, 500), nn.Linear(500, 10)
    bound = math.sqrt(6 / (784 + 500))
    with torch.no_grad():
        hidden.weight.copy_(torch.from_numpy(np.random.RandomState(1234).uniform(-bound, bound, (784, 500)).T))
        for zero in hidden.bias, top.weight, top.bias:
            zero.zero_()
    return nn.Sequential(hidden, nn.Tanh(), top)


def errors(network: nn.Module, x: torch.Tensor, y: torch.Tensor) -> int:
    with torch.inference_mode():
        return int((network(x).argmax(1) != y).sum())


def main(epochs: int) -> None:
    x, y = map(torch.from_numpy, data.load("train"))
    test_x, test_y = map(torch.from_numpy, data.load("t10k"))
    x, test_x = x / 256, test_x / 256
    network = build()
    weights, biases = ([p for p in network.parameters() if p.dim() == dims] for dims in (2, 1))
    sgd = torch.optim.SGD([{"params": weights, "weight_decay": 2 * L2}, {"params": biases}], lr=RATE)
    for epoch in range(1, epochs + 1):
        start = time.perf_counter()
        for images, labels in zip(x[:50_000].split(BATCH), y[:50_000].split(BATCH)):
            sgd.zero_grad()
            nn.functional.cross_entropy(network(images), labels).backward()
            sgd.step()
        seconds = time.perf_counter() - start
        scores = {"valid_errors": errors(network, x[50_000:], y[50_000:]), "test_errors": errors(network, test_x, test_y)}
        print(json.dumps({"epoch": epoch, "seconds": seconds, "with_scoring": time.perf_counter() - start, **scores}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
