"""Checks that PyTorch and ONNX Runtime get mnistbench's own figures from its files. Usage: interop.py MNISTBENCH"""

import json
import subprocess
import sys
import tempfile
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
RECIPES = [
    "mlp --epochs 1",
    "quick --epochs 1",
    "mlp --epochs 1 --hidden none",
    "dbn --hidden 60,50 --pretrain-epochs 1 --epochs 1",
    "autoencoder --hidden 60,10 --pretrain-epochs 1 --epochs 0",
]


def in_pytorch(path: Path, pixels: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    with safe_open(path, "pt") as file:
        meta, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.keys()}
    network = nn.Sequential()
    for activation in meta["activations"].split(","):
        outputs, inputs = tensors[f"{len(network)}.weight"].shape
        network.extend([nn.Linear(inputs, outputs), MODULES[activation]])
    network.load_state_dict(tensors)
    return network(torch.from_numpy(pixels) / float(meta["pixel_scale"])).detach().numpy()


def in_onnx_runtime(path: Path, pixels: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    return np.concatenate([session.run(None, {"pixels": part})[0] for part in (pixels[:1], pixels[1:])])


def main(mnistbench: str) -> None:
    for recipe in RECIPES:
        with tempfile.TemporaryDirectory() as folder:
            model, exported = Path(folder, "model.safetensors"), Path(folder, "model.onnx")
            done = json.loads(subprocess.check_output([mnistbench, "train", *recipe.split(), "--json", "--out", folder]).splitlines()[-1])
            subprocess.check_output([mnistbench, "export", model, exported])
            pixels, labels = data.load("t10k")
            for name, outputs in {"PyTorch": in_pytorch(model, pixels), "ONNX Runtime": in_onnx_runtime(exported, pixels)}.items():
                if "test_errors" in done:
                    got, want = (outputs.argmax(1) != labels).sum(), done["test_errors"]
                else:
                    got, want = ((outputs - pixels / 255) ** 2).sum(1).mean(), done["recon_error"]
                print(f"{recipe}: {name} gets {got:g}, mnistbench {want:g}")
                if not np.isclose(got, want, rtol=1e-5) or "test_errors" in done and not np.allclose(outputs.sum(1), 1):
                    sys.exit(f"{name} disagrees")


if __name__ == "__main__":
    main(sys.argv[1])
