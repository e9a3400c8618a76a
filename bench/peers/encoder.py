"""Times bench/encoder beside ONNX Runtime, in alternating rounds, and holds both to PyTorch's values.

Usage: encoder.py ENCODER [ROUNDS [TOKENS...]]

ONNX Runtime gets PyTorch's export and a graph of its own fused operators, and the faster counts. Its int8 is
quantize_dynamic, with a scale for each column and the 7-bit weights that it recommends where a sum could saturate.
"""

import json
import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

WIDTH, HEADS, INNER = 384, 12, 1536
WINDOW = 0.2
TOLERANCES = {"float32": 2e-6, "int8": 2.5e-2}


def new_layer() -> torch.nn.Module:
    torch.manual_seed(1)
    layer = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, INNER, 0, "gelu", batch_first=True).eval()
    for parameter in layer.parameters():
        if parameter.dim() == 1:  # these start as ones or zeros, which would hide a mistake
            parameter.data += 0.1 * torch.randn_like(parameter)
    return layer


def fused_graph(layer: torch.nn.Module, tokens: int) -> onnx.ModelProto:
    names = "project project_bias mix mix_bias up up_bias down down_bias gain1 bias1 gain2 bias2".split()
    parameters = [numpy_helper.from_array(p.numpy().T.copy(), n) for n, p in zip(names, layer.state_dict().values())]
    own = {"domain": "com.microsoft"}
    nodes = [
        helper.make_node("Attention", ["x", "project", "project_bias"], ["context"], "a", num_heads=HEADS, **own),
        helper.make_node("MatMul", ["context", "mix"], ["mixed"], "b"),
        helper.make_node("SkipLayerNormalization", ["mixed", "x", "gain1", "bias1", "mix_bias"], ["h"], "c", epsilon=1e-5, **own),
        helper.make_node("MatMul", ["h", "up"], ["sums"], "d"),
        helper.make_node("BiasGelu", ["sums", "up_bias"], ["inner"], "e", **own),
        helper.make_node("MatMul", ["inner", "down"], ["out"], "f"),
        helper.make_node("SkipLayerNormalization", ["out", "h", "gain2", "bias2", "down_bias"], ["y"], "g", epsilon=1e-5, **own),
    ]
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, tokens, WIDTH]) for name in "xy")
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(helper.make_graph(nodes, "layer", [x], [y], parameters), opset_imports=opsets, ir_version=8)


def write_models(layer: torch.nn.Module, x: torch.Tensor, folder: Path) -> dict[str, list[Path]]:
    floats = [folder / "exported.onnx", folder / "fused.onnx"]
    torch.onnx.export(torch.nn.Sequential(layer), (x,), floats[0], input_names=["x"], opset_version=17, dynamo=False)
    onnx.save(fused_graph(layer, x.shape[1]), floats[1])
    integers = [path.with_suffix(".int8.onnx") for path in floats]
    for source, target in zip(floats, integers):
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(source, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, extra_options=options)
    return {"float32": floats, "int8": integers}


def time_runtime(model: Path, x: np.ndarray, threads: int) -> tuple[float, np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)  # its threads end with it
    for _ in range(2):
        start, calls = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < WINDOW:
            [y] = session.run(None, {"x": x})
            calls += 1
    return seconds / calls, y


def time_quern(encoder: str, data: bytes, tokens: int, precision: str, threads: int) -> tuple[float, np.ndarray]:
    flags = f"-tokens {tokens} -width {WIDTH} -heads {HEADS} -inner {INNER} -threads {threads} -window {WINDOW}s"
    result = json.loads(subprocess.check_output([encoder, *flags.split(), f"-int8={precision == 'int8'}"], input=data))
    return result["seconds"], np.array(result["output"])


def compare(encoder: str, rounds: int, tokens: int, folder: Path) -> None:
    layer, x = new_layer(), torch.randn(1, tokens, WIDTH)
    want = layer(x).detach().numpy().ravel()
    data = b"".join(values.numpy().tobytes() for values in [*layer.state_dict().values(), x])
    for precision, models in write_models(layer, x, folder).items():
        for threads in sorted({1, os.cpu_count()}):
            times, errors = defaultdict(list), {}
            for _ in range(rounds):
                results = {model: time_runtime(model, x.numpy(), threads) for model in models}
                results["quern"] = time_quern(encoder, data, tokens, precision, threads)
                for name, (seconds, y) in results.items():
                    times[name].append(seconds)
                    errors[name] = np.linalg.norm(y.ravel() - want) / np.linalg.norm(want)
                    if not errors[name] <= TOLERANCES[precision]:
                        sys.exit(f"{name} in {precision} is off by {errors[name]}")
            best = min(models, key=lambda model: statistics.median(times[model]))
            ours, theirs = statistics.median(times["quern"]), statistics.median(times[best])
            print(
                f"| {tokens} | {precision} | {threads} | {ours * 1e3:.3g} | {theirs * 1e3:.3g} | {theirs / ours:.2f} "
                f"| {errors['quern']:.1e} | {errors[best]:.1e} |",
                flush=True,
            )


def main(encoder: str, rounds: int = 7, *lengths: int) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    print("| Tokens | Precision | Threads | Quern, ms | ONNX Runtime, ms | Ratio | Quern's error | Its error |")
    print("|--:|---|--:|--:|--:|--:|--:|--:|")
    for tokens in lengths or (16, 128):
        with tempfile.TemporaryDirectory() as folder:
            compare(encoder, rounds, tokens, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
