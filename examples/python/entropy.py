"""Tries a function in Python, and saves it with its kernels for entropy.c."""

from typing import Any

import lazuli as np

TEMPERATURE = 2.0


def softmax(x: Any) -> Any:
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


def entropy(scores: Any) -> Any:
    p = softmax(scores / TEMPERATURE)
    return -np.sum(p * np.log(p), axis=-1)


if __name__ == "__main__":
    print(entropy(np.arange(16, dtype=np.float32).reshape(2, 8)))
    print(np.save_function(entropy, "entropy.lz", scores="float32[n, 8]", bundle="entropy.lzb"))
