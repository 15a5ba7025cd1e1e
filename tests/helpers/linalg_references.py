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


def awkward(dtype, n, seed=0):
    """A stack that punishes an elimination without pivots, or with a careless order of work."""
    random = np.random.default_rng(seed)

    def noise():
        values = random.normal(size=(n, n, 2))
        return values @ ([1, 1j] if np.dtype(dtype).kind == "c" else [1, 0])

    tiny = float(np.finfo(dtype).eps)
    left, right = np.linalg.qr(noise())[0], np.linalg.qr(noise())[0]
    matrices = (
        noise(),
        noise() * np.where(np.eye(n), tiny**2, 1),
        np.roll(np.eye(n), 1, axis=0) + tiny * noise(),
        left * np.geomspace(1, 30 * tiny, n) @ right,
        noise() * np.geomspace(tiny, 1 / tiny, n)[:, None],
    )
    return np.stack(matrices).astype(dtype)


def definite(dtype, n):
    """A stack of positive definite matrices, the last of them ill-conditioned."""
    q = np.linalg.qr(awkward(np.result_type(dtype, "f8"), n)[0])[0]
    least = (1, 1e-2, 1000 * float(np.finfo(dtype).eps))
    return np.stack([q * np.geomspace(1, end, n) @ q.conj().T for end in least]).astype(dtype)


def backward_error(a, x, b):
    """How far the worst matrix of a stack is from one with a @ x = b, in units of x's precision."""
    assert np.isfinite(x).all()
    misses = np.abs(a.astype("c16") @ x - b).max(axis=(-2, -1))
    sizes = np.abs(a).sum(axis=-1).max(axis=-1) * np.abs(x).max(axis=(-2, -1))
    return float((misses / sizes).max() / np.finfo(x.dtype).eps)
