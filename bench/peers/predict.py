"""Times ONNX Runtime on MNIST's test images, one at a time and all at once. Usage: predict.py MODEL.onnx"""

import json
import os
import sys
import timeit

import onnxruntime

import data


def main(path: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = os.cpu_count()
    session = onnxruntime.InferenceSession(path, options)
    pixels, _ = data.load("t10k")
    singles = [{"pixels": pixels[i : i + 1]} for i in range(len(pixels))]
    session.run(None, {"pixels": pixels})
    one = timeit.timeit(lambda: [session.run(None, single) for single in singles], number=2) / 2 / len(singles)
    print(json.dumps({"one": one, "all": timeit.timeit(lambda: session.run(None, {"pixels": pixels}), number=10) / 10}))


if __name__ == "__main__":
    main(sys.argv[1])
