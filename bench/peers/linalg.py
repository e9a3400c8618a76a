"""Times NumPy and SciPy for bench/gonum, which starts this and talks to it line by line.

"load JOB", followed by tab-separated FILE:ROWS:COLS inputs, is answered with the digest of the result.
"time SECONDS" repeats each way of doing the job for about so long, and is answered with the fastest one's seconds.
"""
import sys
import time
from functools import partial

import numpy as np
import scipy.linalg as sl

unchecked = {"check_finite": False}


def both(numpy_way, scipy_way, **options):
    return lambda *inputs: [partial(numpy_way, *inputs, **options), partial(scipy_way, *inputs, **options, **unchecked)]


def cholesky_solve(a, b):
    u = np.asfortranarray(sl.cholesky(a))  # which SciPy would otherwise copy in every call
    by_u = partial(sl.solve_triangular, u, **unchecked)
    return [partial(sl.cho_solve, (u, False), b[:, 0], **unchecked), lambda: by_u(by_u(b[:, 0], trans="T"))]


def least_squares(a, b):
    return [lambda: np.linalg.lstsq(a, b)[0], lambda: sl.lstsq(a, b, lapack_driver="gelsy", **unchecked)[0]]


def principal_components(a):
    def by(svd):
        _, values, vectors = svd(a - a.mean(axis=0), full_matrices=False)
        return values**2 / (len(a) - 1), vectors

    return [partial(by, np.linalg.svd), partial(by, partial(sl.svd, **unchecked))]


JOBS = {
    "Mul": lambda a, b: [lambda: a @ b],
    "SymOuterK": lambda a: [lambda: a @ a.T, lambda: sl.blas.dsyrk(1, a.T, trans=1)],
    "Cholesky": both(np.linalg.cholesky, sl.cholesky),
    "Cholesky solve": cholesky_solve,
    "Solve": both(np.linalg.solve, sl.solve),
    "Inverse": both(np.linalg.inv, sl.inv),
    "QR": both(np.linalg.qr, sl.qr),
    "Least squares": least_squares,
    "SVD": both(np.linalg.svd, sl.svd, full_matrices=False),
    "EigenSym": both(np.linalg.eigh, partial(sl.eigh, driver="evd")),
    "Eigen": both(np.linalg.eig, sl.eig),
    "stat.PC": principal_components,
    "Complex product": lambda a, b: [partial(np.matmul, a.view(complex), b.view(complex))],
    "SVD, values": both(np.linalg.svdvals, sl.svdvals),
    "EigenSym, values": both(np.linalg.eigvalsh, sl.eigvalsh),
    "Eigen, values": both(np.linalg.eigvals, sl.eigvals),
}
JOBS["Tall SVD"] = JOBS["SVD"]
JOBS["Solve, one vector"] = JOBS["Solve"]


def read(description):
    path, rows, cols = description.rsplit(":", 2)
    return np.fromfile(path, "<f8").reshape(int(rows), int(cols))


def digest(result):
    return sum(np.abs(part).sum() for part in (result if isinstance(result, tuple) else [result]))


def seconds(way, limit):
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < limit:
        way()
        calls += 1
    return elapsed / calls


for line in sys.stdin:
    command, argument = line.rstrip("\n").split(" ", 1)
    if command == "load":
        name, *inputs = argument.split("\t")
        ways = JOBS[name](*map(read, inputs))
        answer = digest(ways[0]())
    else:
        answer = min(seconds(way, float(argument)) for way in ways)
    print(float(answer), flush=True)
