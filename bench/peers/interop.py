"""Checks that PyTorch and ONNX Runtime get mnistbench's own figures from its files. Usage: interop.py MNISTBENCH"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
import torch
from safetensors import safe_open
from torch import nn

import data

MODULES = {"tanh": nn.Tanh(), "sigmoid": nn.Sigmoid(), "relu": nn.ReLU(), "linear": nn.Identity(), "softmax": nn.Softmax(1)}
MODULES |= {"gelu": nn.GELU(), "silu": nn.SiLU()}
RECIPES = [
    "mlp --epochs 1",
    "quick --epochs 1",
    "quick --epochs 1 --activation gelu --precision int16",
    "quick --epochs 1 --activation silu",
    "mlp --epochs 1 --hidden none",
    "dbn --hidden 60,50 --pretrain-epochs 1 --epochs 1",
    "autoencoder --hidden 60,10 --pretrain-epochs 1 --epochs 0",
]


def forms(folder: Path) -> Iterator[tuple[str, Path, npt.NDArray[np.float32], npt.NDArray[np.int64]]]:
    """Yields some of MNIST as dark ink from 0 to 1, and as a table with large offsets, each with its raw test part."""
    (train, train_labels), (test, test_labels) = data.load("train"), data.load("t10k")
    units = np.float32(10) ** np.linspace(-3, 3, 50, dtype=np.float32)
    for name, change in {"dark": lambda x: 1 - x / 255, "table": lambda x: (x[:, 350:400] + 5000) * units}.items():
        path = folder / f"{name}.npz"
        np.savez(path, x_train=change(train[:5000]), y_train=train_labels[:5000], x_test=change(test), y_test=test_labels)
        yield name, path, change(test), test_labels


def scaled(path: Path, values: npt.NDArray[np.float32]) -> torch.Tensor:
    with safe_open(path, "pt") as file:
        meta = file.metadata()
    offset, span = (torch.tensor(json.loads(meta[key])) for key in ("input_offset", "input_span"))
    inputs = (torch.from_numpy(values) - offset) / span * 255 / float(meta["pixel_scale"])
    return inputs.clamp(0, 1) if meta["input_clip"] == "true" else inputs


def in_pytorch(path: Path, pixels: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    with safe_open(path, "pt") as file:
        meta, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.keys()}
    network = nn.Sequential()
    for activation in meta["activations"].split(","):
        outputs, inputs = tensors[f"{len(network)}.weight"].shape
        network.extend([nn.Linear(inputs, outputs), MODULES[activation]])
    network.load_state_dict(tensors)
    return network(scaled(path, pixels)).detach().numpy()


def in_onnx_runtime(path: Path, pixels: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    return np.concatenate([session.run(None, {"pixels": part})[0] for part in (pixels[:1], pixels[1:])])


def check(mnistbench: str, recipe: str, name: str, source: str | Path, values: npt.NDArray[np.float32], labels: npt.NDArray[np.int64]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model, exported = Path(folder, "model.safetensors"), Path(folder, "model.onnx")
        command = [mnistbench, "train", *recipe.split(), "--data", source, "--json", "--out", folder]
        done = json.loads(subprocess.check_output(command).splitlines()[-1])
        subprocess.check_output([mnistbench, "export", model, exported])
        for peer, outputs in {"PyTorch": in_pytorch(model, values), "ONNX Runtime": in_onnx_runtime(exported, values)}.items():
            if "test_errors" in done:
                got, want = (outputs.argmax(1) != labels).sum(), done["test_errors"]
            else:
                got, want = ((outputs - scaled(model, values).numpy()) ** 2).sum(1).mean(), done["recon_error"]
            print(f"{recipe} on {name}: {peer} gets {got:g}, mnistbench {want:g}")
            if not np.isclose(got, want, rtol=1e-5) or "test_errors" in done and not np.allclose(outputs.sum(1), 1):
                sys.exit(f"{peer} disagrees")


def main(mnistbench: str) -> None:
    with tempfile.TemporaryDirectory() as folder:  # this fills the cache that data reads
        subprocess.check_output([mnistbench, "train", "mlp", "--epochs", "0", "--out", folder])
    for recipe in RECIPES:
        check(mnistbench, recipe, "mnist", "mnist", *data.load("t10k"))
    with tempfile.TemporaryDirectory() as folder:
        for form in forms(Path(folder)):
            for recipe in RECIPES:
                check(mnistbench, recipe, *form)


if __name__ == "__main__":
    main(sys.argv[1])
