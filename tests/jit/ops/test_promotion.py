"""The types that operations give, and the operands that they refuse. None of it needs a device."""

import itertools
import re

import numpy as np
import pytest
from harness import DTYPES, LAST, ROOT, LazuliError, library
from operations import ALIASES, ARITY, reference

ARRAYS = [np.ones(2, dtype) for dtype in DTYPES]
NUMBERS = [True, 3, 2.5, 1.5j]
SHORT_NAMES = {"subtract": "sub", "multiply": "mul", "divide": "div"}


@pytest.fixture(scope="module")
def no_device(contexts):
    return contexts(device="none")


def spelt(operand):
    return f"ones(2, {operand.dtype})" if isinstance(operand, np.ndarray) else repr(operand)


def our_type(context, name, operands):
    try:
        return context.types(f"{name}({', '.join(map(spelt, operands))})")[LAST][0]
    except LazuliError as error:
        return error.status


def numpy_type(name, operands):
    try:
        return reference(name, *operands).dtype
    except TypeError:
        return "LZ_ERROR_TYPE"


@pytest.mark.parametrize("name", ARITY)
def test_result_types(no_device, name):
    for operands in itertools.product(ARRAYS + NUMBERS, repeat=ARITY[name]):
        # The language computes with plain numbers itself, and NumPy's clip makes x an array.
        arrays = operands[:1] if name == "clip" else operands
        if any(isinstance(x, np.ndarray) for x in arrays):
            assert str(our_type(no_device, name, operands)) == str(numpy_type(name, operands)), (
                operands
            )


def test_promote_types():
    promote = library().lz_promote_types
    for (i, a), (j, b) in itertools.product(enumerate(DTYPES, 1), repeat=2):
        assert DTYPES[promote(i, j) - 1] == np.promote_types(a, b).name
    assert promote(0, 1) == promote(1, 16) == 0


@pytest.mark.parametrize(("alias", "name"), ALIASES.items())
def test_aliases(no_device, alias, name):
    operands = [ARRAYS[2]] * ARITY[name]
    assert our_type(no_device, alias, operands) == numpy_type(name, operands)


@pytest.mark.parametrize("name", ARITY)
def test_each_row_is_exported_declared_and_documented(name):
    function = f"lz_{SHORT_NAMES.get(name, name)}"
    assert hasattr(library(), f"{function}_at")
    header = (ROOT / "include" / "lazuli" / "elementwise.h").read_text()
    assert re.search(rf"#define {function}\([^)]*\)[\s\\]+{function}_at\(", header)
    assert f"`{name}`" in (ROOT / "docs" / "operations.md").read_text()


@pytest.mark.parametrize(
    ("program", "status", "words"),
    [
        ("u + 300", "ARGUMENT", "add: the number 300 is out of range for uint8"),
        ("u * -1", "ARGUMENT", "the number -1 is out of range for uint8"),
        ("i + 2**63", "ARGUMENT", "9223372036854775808 is out of range for int64"),
        ("where(m, u, 256)", "ARGUMENT", "256 is out of range for uint8"),
        ("clip(u, 300, 400)", "ARGUMENT", "300 is out of range for uint8"),
        ("i ** -1", "ARGUMENT", "negative power -1"),
        ("m - m", "TYPE", "subtract: bool is not supported; use logical_xor"),
        ("-m", "TYPE", "use logical_not"),
        ("x & x", "TYPE", "float32 is not supported"),
        ("i << astype(i, uint64)", "TYPE", "int64 and uint64 promote to float64"),
        ("floor(x * 1j)", "TYPE", "complex64 is not supported"),
        ("round(m, 1)", "TYPE", "no decimal places"),
        ("x + ones(3)", "SHAPE", "shapes [2] and [3] do not broadcast"),
    ],
)
def test_errors_name_their_cause(no_device, program, status, words):
    arrays = "m = ones(2, bool); u = ones(2, uint8); i = ones(2, int64); x = ones(2, float32); "
    with pytest.raises(LazuliError, match=re.escape(words)) as raised:
        no_device.types(arrays + program)
    assert raised.value.status == f"LZ_ERROR_{status}"
