"""Reads MNIST from the cache that mnistbench fills."""

import os
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt


def cache() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/quern/mnist"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "quern/mnist"


def load(part: str) -> tuple[npt.NDArray[np.float32], npt.NDArray[np.int64]]:
    """Returns the raw pixels and the labels of the part "train" or "t10k"."""
    images = np.fromfile(cache() / f"{part}-images-idx3-ubyte", np.uint8, offset=16)
    labels = np.fromfile(cache() / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)
    return images.reshape(-1, 784).astype(np.float32), labels.astype(np.int64)
