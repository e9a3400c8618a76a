"""Times PyTorch's activations as `mnistbench kernels` times Quern's: 10,000 elements, one thread."""

import json
import statistics
import timeit

import torch

ELEMENTS = 10_000


def main() -> None:
    torch.set_num_threads(1)
    x = 3 * torch.randn(ELEMENTS)
    y = torch.empty_like(x)
    wide, narrow = (x.view(-1, 500), y.view(-1, 500)), (x.view(-1, 10), y.view(-1, 10))
    calls = {
        "sigmoid": lambda: torch.sigmoid(x, out=y),
        "tanh": lambda: torch.tanh(x, out=y),
        "softmax, rows of 500": lambda: torch.softmax(wide[0], 1, out=wide[1]),
        "softmax, rows of 10": lambda: torch.softmax(narrow[0], 1, out=narrow[1]),
    }
    with torch.inference_mode():
        seconds = {name: statistics.median(timeit.repeat(call, number=500, repeat=7)) / 500 for name, call in calls.items()}
    print(json.dumps({name: s / ELEMENTS * 1e9 for name, s in seconds.items()}))


if __name__ == "__main__":
    main()
