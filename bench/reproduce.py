"""Runs every recipe at full length, one after another, and prints errors, time and memory as a table.

Usage: reproduce.py MNISTBENCH FOLDER

FOLDER gets each run and its log. After an interruption, the same command goes on where it stopped.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

Line = dict[str, float | str]

RUNS = {
    "dbn": "dbn",
    "mlp": "mlp",
    "autoencoder": "autoencoder --epochs 30",
    **{f"quick-{seed}": f"quick --seed {seed}" for seed in range(1, 6)},
    "quick": "quick",
    "best": "best",
}


def read(log: Path) -> list[Line]:
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def resident_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def train(mnistbench: str, recipe: str, folder: Path, log: Path) -> None:
    """Appends the run's events to the log, each with the memory in use, and then the process's peak."""
    resume = ["--resume"] if (folder / "checkpoint.safetensors").exists() else []
    command = [mnistbench, "train", *recipe.split(), "--json", "--out", folder, *resume]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    with log.open("a", buffering=1) as file:
        for line in process.stdout or ():
            print(json.dumps(json.loads(line) | {"resident_mb": resident_mb(process.pid)}), file=file)
        _, status, usage = os.wait4(process.pid, 0)
        unit = 1 if sys.platform == "darwin" else 1024
        print(json.dumps({"event": "exit", "peak_mb": usage.ru_maxrss * unit / 1e6}), file=file)
    if status != 0:
        sys.exit(f"{recipe} did not finish")


def row(recipe: str, lines: list[Line]) -> str:
    [done] = [line for line in lines if line["event"] == "done"]
    peak = max(float(line.get("peak_mb", line.get("resident_mb", 0))) for line in lines)
    result = ", ".join(f"{key} {done[key]:.4g}" for key in ("valid_errors", "test_errors", "recon_error") if key in done)

    epochs = [line for line in lines if line["event"] == "epoch" and line["phase"] != "pretrain"]
    tenth = max(1, len(epochs) // 10)
    early, late = epochs[tenth : 2 * tenth], epochs[-tenth:]  # the first tenth has the cheap, frozen epochs
    cost = [statistics.median(1e3 * float(e["seconds"]) / float(e.get("evaluations", 1)) for e in part) for part in (early, late)]
    memory = [max(float(e["resident_mb"]) for e in part) for part in (early, late)]
    return (
        f"| `{recipe}` | {result} | {done['seconds']:.1f} s | {peak:.0f} MB "
        f"| {cost[0]:.1f}, {cost[1]:.1f} ms | {memory[0]:.0f}, {memory[1]:.0f} MB |"
    )


def main(mnistbench: str, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    print("| Run | Result | Time | Peak memory | A gradient or epoch: early, late | Memory: early, late |\n|---|---|--:|--:|--:|--:|")
    for name, recipe in RUNS.items():
        log = out / f"{name}.jsonl"
        if not any(line["event"] == "done" for line in read(log)):
            train(mnistbench, recipe, out / name, log)
        print(row(recipe, read(log)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
