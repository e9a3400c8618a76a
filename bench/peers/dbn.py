"""Times the dbn recipe's two inner loops in PyTorch, written by hand with in-place operations.

Prints the seconds for one CD-1 epoch of all three layers, and for one fine-tuning gradient
with the line search's arithmetic: a step along the direction, and the slope there.
"""

import json
import statistics
import time
from itertools import pairwise

import torch

import data

WIDTHS = [784, 500, 500, 2000, 10]


def pretrain(x: torch.Tensor, hidden: int) -> tuple[torch.Tensor, float, float]:
    """Returns the next layer's data, the epoch's seconds and its error per example."""
    n, rate, momentum = 100, 0.1, 0.5
    w, b, c = 0.1 * torch.randn(x.shape[1], hidden), torch.zeros(x.shape[1]), torch.zeros(hidden)
    dw, db, dc = map(torch.zeros_like, (w, b, c))
    p, p2, h, v2 = torch.empty(n, hidden), torch.empty(n, hidden), torch.empty(n, hidden), torch.empty(n, x.shape[1])
    error, start = 0.0, time.perf_counter()
    for v in x.split(n):
        torch.addmm(c, v, w, out=p).sigmoid_()
        h.uniform_().lt_(p)
        torch.addmm(b, h, w.T, out=v2).sigmoid_()
        torch.addmm(c, v2, w, out=p2).sigmoid_()
        dw.addmm_(v.T, p, beta=momentum, alpha=rate / n).addmm_(v2.T, p2, alpha=-rate / n).add_(w, alpha=-rate * 0.0002)
        w += dw
        b += db.mul_(momentum).add_(v2.sub_(v).sum(0), alpha=-rate / n)
        c += dc.mul_(momentum).add_(p.sub_(p2).sum(0), alpha=rate / n)
        error += float(v2.view(-1) @ v2.view(-1))
    seconds = time.perf_counter() - start
    return torch.addmm(c, x, w).sigmoid_(), seconds, error / len(x)


def layers(flat: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor]]:
    pieces = flat.split([(inputs + 1) * outputs for inputs, outputs in pairwise(WIDTHS)])
    matrices = [piece.view(-1, outputs) for piece, outputs in zip(pieces, WIDTHS[1:])]
    return [(matrix[:-1], matrix[-1]) for matrix in matrices]


def gradient_seconds(x: torch.Tensor, y: torch.Tensor) -> float:
    origin = 0.1 * torch.randn(sum((inputs + 1) * outputs for inputs, outputs in pairwise(WIDTHS)))
    direction, point, gradient = torch.randn_like(origin), torch.empty_like(origin), torch.empty_like(origin)
    weights, gradients = layers(point), layers(gradient)
    outputs = [x] + [torch.empty(len(x), width) for width in WIDTHS[1:]]
    deltas, rows, times = [torch.empty_like(output) for output in outputs[:-1]], torch.arange(len(x)), []
    for _ in range(60):
        start = time.perf_counter()
        torch.add(origin, direction, alpha=1e-3, out=point)
        for layer, (w, b) in enumerate(weights):
            torch.addmm(b, outputs[layer], w, out=outputs[layer + 1])
            if layer < len(weights) - 1:
                outputs[layer + 1].sigmoid_()
        delta = outputs[-1].log_softmax(1)
        float(delta[rows, y].sum())
        delta.exp_()[rows, y] -= 1
        for layer in reversed(range(len(weights))):
            torch.mm(outputs[layer].T, delta, out=gradients[layer][0])
            torch.sum(delta, 0, out=gradients[layer][1])
            if layer > 0:
                delta = torch.mm(delta, weights[layer][0].T, out=deltas[layer])
                torch.ops.aten.sigmoid_backward.grad_input(delta, outputs[layer], grad_input=delta)
        float(gradient @ direction)
        times.append(time.perf_counter() - start)
    return statistics.mean(times[10:])


def main() -> None:
    x, y = map(torch.from_numpy, data.load("train"))
    x /= 255
    features, total, errors = x[torch.randperm(len(x))], 0.0, []
    for hidden in WIDTHS[1:-1]:
        features, seconds, error = pretrain(features, hidden)
        total += seconds
        errors.append(error)
    print(json.dumps({"pretraining": total, "recon_errors": errors, "gradient": gradient_seconds(x[:1000], y[:1000])}))


if __name__ == "__main__":
    with torch.inference_mode():
        main()
