"""Checks that PyTorch and ONNX Runtime get mnistbench's own figures from its files, and mnistbench PyTorch's from theirs.

Usage: interop.py MNISTBENCH
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

import data
import networks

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


def in_onnx_runtime(path: Path, pixels: npt.NDArray[np.float32], output: int | str = 0) -> npt.NDArray[np.float32]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    name = output if isinstance(output, str) else session.get_outputs()[output].name
    return np.concatenate([session.run([name], {"pixels": part})[0] for part in (pixels[:1], pixels[1:])])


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
        if "recon_error" in done:
            check_codes(mnistbench, model, source, values)


def check_codes(mnistbench: str, model: Path, source: str | Path, values: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    """Holds encode's two formats and the ONNX model's code against each other."""
    exported, table, array = (model.with_suffix(suffix) for suffix in (".onnx", ".csv", ".npy"))
    subprocess.check_output([mnistbench, "export", model, exported])
    for path in table, array:
        subprocess.check_output([mnistbench, "encode", model, path, "--data", source])
    codes = np.load(array)
    print(f"  its codes: ONNX Runtime is within {abs(in_onnx_runtime(exported, values, 'code') - codes).max():.1e} of encode")
    np.testing.assert_allclose(in_onnx_runtime(exported, values, "code"), codes, atol=1e-3)
    np.testing.assert_array_equal(np.loadtxt(table, np.float32, delimiter=",", skiprows=1)[:, :-1], codes)
    return codes


def imported(mnistbench: str, network: nn.Module, folder: Path, flags: str, source: str | Path) -> tuple[Path, dict[str, float]]:
    """Returns the model, and its score."""
    save_file(network.state_dict(), folder / "torch.safetensors")
    model = folder / "imported.safetensors"
    subprocess.check_output([mnistbench, "import", folder / "torch.safetensors", model, *flags.split()])
    return model, json.loads(subprocess.check_output([mnistbench, "eval", model, "--data", source, "--json"]))


def check_classifier(mnistbench: str, network: nn.Module, flags: str, source: str | Path, inputs: torch.Tensor, labels: torch.Tensor) -> None:
    """PyTorch runs each type's weights in float64, on inputs that are normalised already."""
    for dtype in torch.float64, torch.float32, torch.float16, torch.bfloat16:
        with tempfile.TemporaryDirectory() as folder:
            _, done = imported(mnistbench, network.to(dtype), Path(folder), flags, source)
        logits = network.double()(inputs.double())
        errors, loss = (logits.argmax(1) != labels).sum().item(), nn.functional.cross_entropy(logits, labels).item()
        print(f"import {flags[:50]} in {dtype}: PyTorch gets {errors}, {loss:.6f}, mnistbench {done['test_errors']}, {done['test_loss']:.6f}")
        if errors != done["test_errors"] or not np.isclose(loss, done["test_loss"], rtol=1e-4):
            sys.exit("the imported model disagrees")


def check_imports(mnistbench: str, folder: Path) -> None:
    torch.manual_seed(1)
    (train, labels), (test, test_labels) = ([torch.from_numpy(a) for a in data.load(part)] for part in ("train", "t10k"))

    def classifier(network: nn.Module, flags: str, normalise: Callable[[torch.Tensor], torch.Tensor], source: str | Path = "mnist") -> None:
        networks.fit(network, normalise(train), labels, nn.CrossEntropyLoss())
        check_classifier(mnistbench, network, flags, source, normalise(test), test_labels)

    classifier(networks.sequential(64), "--activation relu --mean 0.1307 --std 0.3081", lambda x: (x / 255 - 0.1307) / 0.3081)
    classifier(networks.long_sequential(), "--activation gelu", lambda x: x / 255)
    classifier(networks.Named(784, 32, 10), "--activation tanh --pixel-scale 1 --mean 33 --std 78", lambda x: (x - 33) / 78)
    sets = {name: (path, torch.from_numpy(values)) for name, path, values, _ in forms(folder)}
    dark, table = sets["dark"][0], sets["table"][0]
    classifier(networks.sequential(32), f"--activation relu --mean 0.9 --std 0.3 --data {dark}", lambda x: (0.1 - x / 255) / 0.3, dark)
    columns = sets["table"][1].double()
    mean, std = columns.mean(0).float().double(), columns.std(0).clamp(min=1e-3)
    flags = f"--activation tanh --mean {','.join(map(str, mean.tolist()))} --std {','.join(map(str, std.tolist()))}"
    network = networks.fit(networks.Named(50, 16, 10), ((columns - mean) / std).float(), test_labels, nn.CrossEntropyLoss())
    check_classifier(mnistbench, network, flags, table, (columns - mean) / std, test_labels)

    network = networks.fit(networks.Autoencoder(), train / 255, train / 255, nn.BCELoss())
    model, done = imported(mnistbench, network, folder, "--activation silu,linear,silu", "mnist")
    error = ((network(test / 255) - test / 255) ** 2).sum(1).mean().item()
    print(f"import of an autoencoder: PyTorch gets {error:g}, mnistbench {done['recon_error']:g}")
    np.testing.assert_allclose(done["recon_error"], error, rtol=1e-5)
    codes = network.get_submodule("encoder")(test / 255).detach()
    np.testing.assert_allclose(check_codes(mnistbench, model, "mnist", test.numpy()), codes, atol=1e-3)


def main(mnistbench: str) -> None:
    with tempfile.TemporaryDirectory() as folder:  # this fills the cache that data reads
        subprocess.check_output([mnistbench, "train", "mlp", "--epochs", "0", "--out", folder])
    for recipe in RECIPES:
        check(mnistbench, recipe, "mnist", "mnist", *data.load("t10k"))
    with tempfile.TemporaryDirectory() as folder:
        for form in forms(Path(folder)):
            for recipe in RECIPES:
                check(mnistbench, recipe, *form)
        check_imports(mnistbench, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1])
