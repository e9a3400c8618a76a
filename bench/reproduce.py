"""Runs every recipe at full length, one after another, and prints errors, time and memory as a table.

Usage: reproduce.py MNISTBENCH FOLDER [PREFIX...]

FOLDER gets each run and its log. With prefixes, only the runs whose names begin so are made.
After an interruption, the same command goes on where it stopped.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

Line = dict[str, float | str]

RUNS = {
    **{f"quick-{seed}": f"quick --seed {seed}" for seed in range(1, 6)},
    "mlp": "mlp",
    **{f"best-{seed}": f"best --seed {seed}" for seed in range(1, 4)},
    "longest": "best --epochs 2000 --precision int16",
    "dbn": "dbn",
    "autoencoder": "autoencoder --pretrain-epochs 50",
}


def read(log: Path) -> list[Line]:
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def train(mnistbench: str, recipe: str, folder: Path, log: Path) -> None:
    """Appends the run's events to the log, and then the process's peak memory."""
    resume = ["--resume"] if (folder / "checkpoint.safetensors").exists() else []
    command = [mnistbench, "train", *recipe.split(), "--json", "--out", folder, *resume]
    with log.open("a", buffering=1) as file:
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
        unit = 1 if sys.platform == "darwin" else 1024
        print(json.dumps({"event": "exit", "peak_mb": usage.ru_maxrss * unit / 1e6}), file=file)
    if status != 0:
        sys.exit(f"{recipe} did not finish")


def row(recipe: str, lines: list[Line]) -> str:
    [done] = [line for line in lines if line["event"] == "done"]
    peak = max(float(line.get("peak_mb", 0)) for line in lines)
    result = ", ".join(f"{key} {done[key]:.4g}" for key in ("valid_errors", "test_errors", "recon_error") if key in done)
    return f"| `{recipe}` | {result} | {done['seconds']:.1f} s | {peak:.0f} MB |"


def main(mnistbench: str, out: Path, prefixes: tuple[str, ...]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    print("| Run | Result | Time | Peak memory |\n|---|---|--:|--:|")
    for name, recipe in RUNS.items():
        if prefixes and not name.startswith(prefixes):
            continue
        log = out / f"{name}.jsonl"
        if not any(line["event"] == "done" for line in read(log)):
            train(mnistbench, recipe, out / name, log)
        print(row(recipe, read(log)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), tuple(sys.argv[3:]))
