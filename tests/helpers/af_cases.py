"""Calls, with what ArrayFire 3.10.0 returned for them on PoCL and on an H100.

Each line of tests/data/arrayfire/GROUP.jsonl has a Python expression over the functions of af_abi
and the inputs below, and then its error code, or the type, shape and values of each result.
"""

import json

import numpy as np
import pytest
from af_abi import SPAN, Handle, Refused, prototypes
from harness import ROOT

DATA = ROOT / "tests" / "data" / "arrayfire"
ROWS, COLUMNS = 6, 5
# For groups in which most cases need kernels of their own.
THIRDS = [
    pytest.param(slice(k, None, 3), id=f"third{k}", marks=[pytest.mark.long] * (k > 0))
    for k in range(3)
]


def inputs():
    """The recorded results depend on the order of these draws."""
    random = np.random.RandomState(1)

    def uniform(*shape, low=0.1, high=0.9):
        return random.uniform(low, high, shape).astype("f4")

    def whole(low, high, dtype, shape=(ROWS, COLUMNS)):
        return random.randint(low, high, shape).astype(dtype)

    a, b, square = uniform(ROWS, COLUMNS), uniform(ROWS, COLUMNS), uniform(5, 5) + 2 * np.eye(5)
    signed = uniform(ROWS, COLUMNS, low=-4, high=4)
    return {
        "np": np, "SPAN": SPAN, "R": ROWS, "C": COLUMNS, "a": a, "b": b, "signed": signed,
        "d": a.astype("f8"), "z": (a + 1j * signed).astype("c8"), "mask": a > 0.5,
        "holes": np.where(b > 0.7, np.float32("nan"), a),
        "i": whole(-9, 10, "i4"), "j": whole(1, 5, "i4"), "u": whole(0, 256, "u1"),
        "v": uniform(12), "taps": uniform(4), "kernel": uniform(3, 3), "even": uniform(2, 4),
        "cube": uniform(5, 4, 3), "cube3": uniform(3, 3, 3), "four": uniform(3, 2, 4, 2),
        "image": uniform(11, 9, low=0, high=255), "rgb": uniform(ROWS, COLUMNS, 3),
        "blobs": uniform(12, 12) > 0.55, "at": uniform(9, low=-1, high=12),
        "at0": uniform(4, 3, high=4.4), "at1": uniform(4, 3, high=3.4),
        "square": square.astype("f4"), "rhs": uniform(5, 2),
        "spd": (square @ square.T).astype("f4"), "picks": np.array([3, 0, 3, 1], "u4"),
        "keys": np.sort(whole(0, 4, "i4", 12)), "codes": whole(0, 2**31, "u4", (4, 6)),
    }  # fmt: skip


def outcome(case, names):
    """The error code, or the list of results."""
    try:
        result = eval(case, names)
    except Refused as refusal:
        return refusal.code
    return list(result) if isinstance(result, tuple) else [result]


def difference(result, want):
    """Types, shapes and integers must be equal, and floats close beside the largest of them."""
    host = result.numpy() if isinstance(result, Handle) else np.asarray(result)
    if (host.dtype.name, list(host.shape)) != (want["type"], want["shape"]):
        return f"{host.dtype}{host.shape}, not {want['type']}{want['shape']}"
    flat = host.ravel("F")
    got = flat.view(flat.real.dtype)
    values = np.array(want["values"], got.dtype)
    same = got == values
    if got.dtype.kind == "f":
        precision = 1e-10 if host.shape and got.dtype == "f8" else 2e-4
        scale = np.abs(values[np.isfinite(values)]).max(initial=1e-3)
        same = np.isclose(got, values, 0, precision * scale, equal_nan=True)
    first = np.argmin(same) if same.size else 0
    return None if same.all() else f"value {first} is {got[first]}, not {values[first]}"


def check_group(af, group, keep=lambda case: True, part=slice(None)):
    """Runs a part of the cases of a group that `keep` accepts, and evaluates them at once."""
    lines = map(json.loads, (DATA / f"{group}.jsonl").read_text().splitlines())
    recorded = dict([(case, want) for case, want in lines if keep(case)][part])
    functions = {name[3:]: getattr(af, name[3:]) for name in prototypes()}
    names = {**functions, "af": af, **inputs()}
    outcomes = {case: outcome(case, names) for case in recorded}
    results = [r for found in outcomes.values() if isinstance(found, list) for r in found]
    af.together([result for result in results if isinstance(result, Handle)])
    faults = []
    for case, want in recorded.items():
        got = outcomes[case]
        if isinstance(got, list) and isinstance(want, list):
            whys = [difference(*pair) for pair in zip(got, want, strict=True)]
        else:
            whys = [got != want and f"{got}, not {str(want)[:40]}"]
        faults += [f"{case}: {why}" for why in whys if why]
    assert recorded
    assert not faults, "\n".join(faults)
