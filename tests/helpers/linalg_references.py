"""Matrices of each structure, for the tests of the toolbox and of ArrayFire's ABI."""

import numpy as np
from harness import sample
from scipy import linalg


def structured(dtype, n=7):
    """By the structure's name: a matrix, and the same with NaN wherever it must not be read."""
    a = (sample(dtype, (n, n)) + 3 * np.eye(n)).astype(dtype)
    offset = np.arange(n) - np.arange(n)[:, None]
    upper, lower, identity = np.triu(a, 1), np.tril(a, -1), np.eye(n)
    kinds = {
        "general": (a, True),
        "upper triangular": (np.triu(a), offset >= 0),
        "lower triangular": (np.tril(a), offset <= 0),
        "unit upper triangular": (upper + identity, offset > 0),
        "unit lower triangular": (lower + identity, offset < 0),
        "symmetric": (a + a.T - 8 * identity, offset >= 0),
        "hermitian": (a + a.conj().T - 9 * identity, offset >= 0),
        "positive definite": (a @ a.conj().T, offset >= 0),
        "orthogonal": (np.linalg.qr(a)[0], True),
        "diagonal": (np.diag(np.diag(a)), offset == 0),
        "tridiagonal": (a * (abs(offset) <= 1), abs(offset) <= 1),
        "block diagonal": (linalg.block_diag(a[:2, :2], a[2, 2], np.tril(a[3:, 3:])), True),
    }
    return {
        name: (whole.astype(dtype), np.where(read, whole, np.nan).astype(dtype))
        for name, (whole, read) in kinds.items()
    }
