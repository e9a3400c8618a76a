"""Times whole jobs in Quern beside PyTorch and ONNX Runtime, in alternating rounds, and prints the medians as a table.

Usage, from the repository's root: jobs.py MNISTBENCH [ROUNDS]
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import data

Line = dict[str, float]
Figure = tuple[str, float, float]  # the job, and its seconds in Quern and in the peer
MLP_EPOCHS = 10


def lines(*command: str | Path) -> list[Line]:
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def peer(script: str, *args: str | Path) -> list[Line]:
    return lines(sys.executable, Path(__file__).with_name(script), *args)


def train(mnistbench: str, folder: Path, recipe: str) -> tuple[list[Line], float]:
    """Returns the epochs and the process's wall time."""
    start = time.perf_counter()
    return lines(mnistbench, "train", *recipe.split(), "--json", "--out", folder)[:-1], time.perf_counter() - start


def mean(epochs: list[Line], key: str) -> float:
    return statistics.mean(epoch[key] for epoch in epochs)


def save_dense(path: Path) -> None:
    """Saves MNIST with noise in place of its zeros. The peers skip none, so their times stand for this too."""
    arrays = {}
    for part, name in ("train", "train"), ("t10k", "test"):
        pixels, labels = data.load(part)
        noise = np.random.default_rng(1).integers(1, 256, pixels.shape, np.uint8)
        arrays |= {f"x_{name}": np.where(pixels == 0, noise, pixels.astype(np.uint8)), f"y_{name}": labels}
    np.savez(path, **arrays)


def one_round(mnistbench: str, folder: Path, dense: Path) -> Iterator[Figure]:
    ours, wall = train(mnistbench, folder / "mlp", f"mlp --epochs {MLP_EPOCHS}")
    theirs = peer("mlp.py", "2")
    unit = mean(theirs, "with_scoring")
    yield "mlp epoch", mean(ours, "seconds"), mean(theirs, "seconds")
    yield "mlp epoch with scoring, whole process (P)", wall / MLP_EPOCHS, unit
    ours, _ = train(mnistbench, folder / "dense", f"mlp --epochs 3 --data {dense}")
    yield "mlp epoch on dense inputs", mean(ours, "seconds"), mean(theirs, "seconds")
    yield "quick, whole process, beside P", train(mnistbench, folder / "quick", "quick")[1], unit

    ours, _ = train(mnistbench, folder / "dbn", "dbn --pretrain-epochs 1 --epochs 1 --frozen-epochs 0 --searches 1")
    [dbn] = peer("dbn.py")
    yield "CD-1 epoch of the three dbn layers", sum(epoch["seconds"] for epoch in ours[:3]), dbn["pretraining"]
    yield "dbn gradient with its line-search arithmetic", ours[3]["seconds"] / ours[3]["evaluations"], dbn["gradient"]
    ours, _ = train(mnistbench, folder / "int16", "rbm --hidden 500,500,2000 --epochs 1 --precision int16")
    yield "CD-1 epoch in int16, beside float32", sum(epoch["seconds"] for epoch in ours), dbn["pretraining"]

    lines(mnistbench, "export", "--json", folder / "mlp", folder / "mlp.onnx")
    benchmark = subprocess.check_output("go test ./mlp -run none -bench Predict/(float32|dense)".split(), text=True)
    one, everything, one_dense, all_dense = (float(ns) / 1e9 for ns in re.findall(r"([\d.]+) ns/op", benchmark))
    [runtime] = peer("predict.py", folder / "mlp.onnx")
    yield "predict one image (ONNX Runtime)", one, runtime["one"]
    yield "predict 10,000 images (ONNX Runtime)", everything, runtime["all"]
    yield "predict one dense image (ONNX Runtime)", one_dense, runtime["one"]
    yield "predict 10,000 dense images (ONNX Runtime)", all_dense, runtime["all"]

    activations = lines(mnistbench, *"kernels --json --shapes 1x1x1 --threads 1".split())[-1]["results"]
    [torch] = peer("activations.py")
    for result in activations:
        yield f"{result['name']}, 10,000 elements", result["quern_ns"] / 1e5, torch[result["name"]] / 1e5


def duration(seconds: float) -> str:
    unit, scale = next((u, s) for u, s in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * s >= 1 or u == "µs")
    return f"{seconds * scale:.3g} {unit}"


def main(mnistbench: str, rounds: int) -> None:
    figures: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        dense = Path(folder, "dense.npz")
        save_dense(dense)
        for number in range(rounds):
            for job, ours, theirs in one_round(mnistbench, Path(folder, str(number)), dense):
                figures[job].append((ours, theirs))
    print("| Job | Quern | Peer | Ratio | Range of the rounds' ratios |\n|---|--:|--:|--:|--:|")
    for job, pairs in figures.items():
        ours, theirs = map(statistics.median, zip(*pairs))
        ratios = [b / a for a, b in pairs]
        print(f"| {job} | {duration(ours)} | {duration(theirs)} | {theirs / ours:.2f} | {min(ratios):.2f}–{max(ratios):.2f} |")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 11)
