"""Runs programs through liblazuli and through NumPy, and compares the two.

    def test_softmax(cx):
        x = sample("float32", (5, 7))
        cx.check("e = exp(x); y = e / sum(e, axis=1, keepdims=True)", {"x": x}, launches=1)

A program's outputs are the names given, else those that it assigns which start with "y", else
its last value, under the name LAST. An input is a NumPy array or scalar, or a weak Python number.
"""

import ast
import contextlib
import ctypes
import functools
import os
import struct
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ.get("LAZULI_LIBRARY", ROOT / "build" / "liblazuli.so")).resolve()
COMMAND = Path(os.environ.get("LAZULI_COMMAND", ROOT / "build" / "lazuli")).resolve()

# Most tests are of the generated code, or count builds. Those of the other tiers ask for them.
os.environ.setdefault("LAZULI_TIER", "compiled")

LAST = "_"
# In the order of lz_dtype, lz_math and lz_counter.
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
# NumPy knows the last of these by its name once ml_dtypes is imported.
ALL_DTYPES = (*DTYPES, "bfloat16")
MATH_MODES = ("default", "strict", "fast")
COUNTERS = ("launches", "builds", "loads", "plans", "allocations", "copies", "bytes", "peak_bytes")
COUNTERS += ("buffers", "pooled_bytes", "pooled_buffers", "interpreted", "interpreter_builds")
# Relative, by the bytes in a real part.
TOLERANCES = {2: 2e-3, 4: 5e-5, 8: 1e-11}


class Array(ctypes.Structure):
    _fields_ = (("context", c_uint64), ("slot", c_uint32), ("generation", c_uint32))


class Scope(ctypes.Structure):
    _fields_ = (("context", c_uint64), ("serial", c_uint64))


class Shape(ctypes.Structure):
    _fields_ = (("rank", c_int), ("extents", c_int64 * 8))


class Binding(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("kind", c_int), ("words", c_uint64 * 2))


class Diagnostic(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("line", c_size_t), ("column", c_size_t))


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("device", c_char_p),
        ("cache_dir", c_char_p),
        ("kernel_form", c_char_p),
        ("math", c_int),
        ("plan_only", ctypes.c_bool),
        ("no_compile", ctypes.c_bool),
        ("no_disk_cache", ctypes.c_bool),
        ("left_as_zeros", c_uint64 * 9),
        ("tier", c_char_p),
    )


# The result's type, then the parameters'.
SIGNATURES = {
    "lz_last_error": (c_char_p,),
    "lz_last_status": (c_int,),
    "lz_status_name": (c_char_p, c_int),
    "lz_open": (c_void_p, POINTER(Options)),
    "lz_close": (None, c_void_p),
    "lz_device_name": (c_char_p, c_void_p),
    "lz_device_is_gpu": (c_bool, c_void_p),
    "lz_device_units": (c_int, c_void_p),
    "lz_counter_value": (c_uint64, c_void_p, c_int),
    "lz_enter_at": (Scope, c_char_p, c_void_p),
    "lz_leave_at": (c_int, c_char_p, Scope),
    "lz_from_host_at": (Array, c_char_p, c_void_p, c_int, Shape, c_void_p, c_int),
    "lz_dtype_of": (c_int, Array),
    "lz_extents": (Shape, Array),
    "lz_eval_at": (c_int, c_char_p, c_size_t, POINTER(Array)),
    "lz_read_at": (c_int, c_char_p, Array, c_void_p, c_size_t, c_int),
    "lz_parse_source_at": (c_void_p, c_char_p, c_char_p, c_char_p, c_size_t, POINTER(Diagnostic)),
    "lz_program_free": (None, c_void_p),
    "lz_program_output_count": (c_size_t, c_void_p),
    "lz_program_output_name": (c_char_p, c_void_p, c_size_t),
    "lz_apply_at": (
        *(c_int, c_char_p, c_void_p, c_void_p, c_size_t, POINTER(Binding)),
        *(c_size_t, POINTER(c_char_p), POINTER(Array), POINTER(Diagnostic)),
    ),
}


@functools.cache
def library():
    loaded = ctypes.CDLL(str(LIBRARY))
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


class LazuliError(Exception):
    """The thread's last error. Its status is spelt as in C, such as "LZ_ERROR_SHAPE"."""

    def __init__(self, diagnostic=None):
        self.message = library().lz_last_error().decode()
        self.status = library().lz_status_name(library().lz_last_status()).decode()
        self.line = diagnostic.line if diagnostic else 0
        self.column = diagnostic.column if diagnostic else 0
        super().__init__(self.message)


@dataclass
class Result:
    """The outputs by name, and what computing and reading them added to the counters."""

    values: dict
    launches: int
    builds: int
    loads: int
    plans: int
    allocations: int
    copies: int

    def __getitem__(self, name):
        return self.values[name]


def _encoded(text):
    return text.encode() if isinstance(text, str) else text


def _default_outputs(assigned):
    return [name for name in assigned if name.startswith("y")] or [LAST]


def _number_operand(number):
    """The lz_operand_kind and the bytes of a Python number."""
    if isinstance(number, bool):
        return 1, struct.pack("qq", number, 0)
    if isinstance(number, int):
        kind, layout = (2, "qq") if number < 2**63 else (3, "QQ")
        return kind, struct.pack(layout, number, 0)
    return 5 if isinstance(number, complex) else 4, struct.pack("dd", number.real, number.imag)


def _type_of(array):
    shape = library().lz_extents(array)
    return np.dtype(ALL_DTYPES[library().lz_dtype_of(array) - 1]), tuple(
        shape.extents[: shape.rank]
    )


def _read(array):
    dtype, shape = _type_of(array)
    values = np.empty(shape, dtype)
    if library().lz_read_at(None, array, values.ctypes.data, values.nbytes, 0):
        raise LazuliError
    return values


def _bits(array):
    """Its bytes, by element. Which NaN an operation gives is the driver's choice."""
    flat = array.ravel()
    if flat.dtype.kind == "c":
        flat = flat.view(flat.real.dtype)
    if flat.dtype.kind not in "biu":
        flat = np.where(flat != flat, np.array(np.nan, flat.dtype), flat)
    return flat.view(f"u{flat.itemsize}")


class TierError(AssertionError):
    """The interpreter and the compiled kernels disagree."""


def _compare_tiers(program, compiled, interpreted):
    if compiled.launches != interpreted.launches:
        raise TierError(f"{compiled.launches} launches, and {interpreted.launches} interpreted")
    for name, array in compiled.values.items():
        want, got = _bits(array), _bits(interpreted[name])
        for place in np.flatnonzero(want != got)[:1]:
            raise TierError(
                f"{name} of {program[:2000]!r} has {want[place]:#x} at {place}, "
                f"and {got[place]:#x} interpreted"
            )


class Context:
    """An lz_context. Options left out come from the environment, as in C.

    It has a disk cache only if it is given one, since saving a kernel adds half to its build.

    With the tier "both", it compiles, and each run is repeated on the interpreter, which must
    give the same bits in as many launches. LAZULI_TEST_TIER=both asks that of every context.
    """

    def __init__(self, device=None, math="default", kernel_form=None, cache_dir=None, tier=None):
        self.twin = None
        tier = tier or (None if math == "fast" else os.environ.get("LAZULI_TEST_TIER"))
        if tier == "both":
            kept = cache_dir or os.environ.get("LAZULI_CACHE_DIR")
            same = {"device": device, "math": math, "kernel_form": kernel_form}
            self.twin, tier = type(self)(**same, cache_dir=kept, tier="interpreted"), "compiled"
        texts = (device, cache_dir and str(cache_dir), kernel_form)
        options = Options(ctypes.sizeof(Options), *map(_encoded, texts), MATH_MODES.index(math))
        options.no_disk_cache = not cache_dir
        options.tier = _encoded(tier)
        self.handle = library().lz_open(options)
        if not self.handle:
            raise LazuliError
        self.device_name = library().lz_device_name(self.handle).decode()
        self.is_gpu = library().lz_device_is_gpu(self.handle)

    def close(self):
        library().lz_close(self.handle)
        if self.twin:
            self.twin.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def count(self, counter):
        return library().lz_counter_value(self.handle, COUNTERS.index(counter))

    def _bind(self, name, value):
        if type(value) in (bool, int, float, complex):
            kind, payload = _number_operand(value)
        else:
            data = np.asarray(value, order="C")
            dtype, shape = ALL_DTYPES.index(data.dtype.name) + 1, Shape(data.ndim, data.shape)
            array = library().lz_from_host_at(None, self.handle, dtype, shape, data.ctypes.data, 0)
            kind, payload = 0, bytes(array)
        return Binding(name.encode(), kind, struct.unpack("QQ", payload))

    @contextlib.contextmanager
    def _applied(self, program, inputs, outputs):
        """The outputs as pending arrays, by name."""
        lz, source = library(), _encoded(program)
        diagnostic = Diagnostic(ctypes.sizeof(Diagnostic))
        parsed = lz.lz_parse_source_at(None, None, source, len(source), diagnostic)
        if not parsed:
            raise LazuliError(diagnostic)
        scope = lz.lz_enter_at(None, self.handle)
        try:
            assigned = range(lz.lz_program_output_count(parsed))
            outputs = outputs or _default_outputs(
                lz.lz_program_output_name(parsed, index).decode() for index in assigned
            )
            bound = [self._bind(name, value) for name, value in (inputs or {}).items()]
            wanted = [None if name == LAST else name.encode() for name in outputs]
            arrays = (Array * len(wanted))()
            given = (len(bound), (Binding * len(bound))(*bound))
            asked = (len(wanted), (c_char_p * len(wanted))(*wanted), arrays)
            if lz.lz_apply_at(None, self.handle, parsed, *given, *asked, diagnostic):
                raise LazuliError(diagnostic)
            yield {name: arrays[index] for index, name in enumerate(outputs)}
        finally:
            lz.lz_leave_at(None, scope)
            lz.lz_program_free(parsed)

    def types(self, program, inputs=None, outputs=None):
        """Each output's (dtype, shape), by name. Nothing is evaluated."""
        with self._applied(program, inputs, outputs) as arrays:
            return {name: _type_of(array) for name, array in arrays.items()}

    def run(self, program, inputs=None, outputs=None):
        """Computes all the outputs with one lz_eval, and reads them."""
        before = [self.count(counter) for counter in COUNTERS[:6]]
        with self._applied(program, inputs, outputs) as arrays:
            if library().lz_eval_at(None, len(arrays), (Array * len(arrays))(*arrays.values())):
                raise LazuliError
            values = {name: _read(array) for name, array in arrays.items()}
        added = (self.count(COUNTERS[index]) - start for index, start in enumerate(before))
        result = Result(values, *added)
        if self.twin:
            _compare_tiers(program, result, self.twin.run(program, inputs, outputs))
        return result

    def value(self, program, /, **inputs):
        """The value of the last statement."""
        return self.run(program, inputs, [LAST])[LAST]

    def check(self, program, inputs=None, outputs=None, launches=None, tolerance=None):
        """Asserts that the outputs are NumPy's, in at most `launches`, and returns the Result."""
        result = self.run(program, inputs, outputs)
        for name, want in run_numpy(program, inputs, list(result.values)).items():
            assert_same(result[name], want, tolerance, f"{name} of {program[:2000]!r}")
        if launches is not None:
            assert result.launches <= launches, f"{result.launches} launches for {program!r}"
        return result


def _special(name):
    """SciPy's function of that name, imported only if a program calls it."""

    def function(x):
        from scipy import special

        dtype = np.result_type(np.asarray(x).dtype, np.float16)
        return getattr(special, name)(np.asarray(x, np.float64)).astype(dtype)

    return function


# What the language has beyond NumPy's names. A test may add references of its own.
EXTRAS = {
    "erf": _special("erf"),
    "erfc": _special("erfc"),
    "gamma": _special("gamma"),
    "lgamma": _special("gammaln"),
    "sigmoid": _special("expit"),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "fft": np.fft,
    "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
}


def run_numpy(program, inputs=None, outputs=None):
    """The outputs of the same text run by Python with NumPy's names, less its declarations."""
    names = {**vars(np), **EXTRAS, "np": np}
    for name, value in (inputs or {}).items():
        names[name] = value.copy() if isinstance(value, np.ndarray) else value
    tree = ast.parse(program.strip())
    tree.body = [step for step in tree.body if not isinstance(step, ast.AnnAssign)]
    stored = (node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Store))
    outputs = outputs or _default_outputs(getattr(node, "id", "") for node in stored)
    if LAST in outputs:
        last = tree.body[-1]
        if isinstance(last, ast.Expr):
            tree.body.pop()
            source = last.value
        else:
            source = last.target if isinstance(last, ast.AugAssign) else last.targets[0]
            source = source.value if isinstance(source, ast.Subscript) else source
        tree.body += ast.parse(f"{LAST} = {ast.unparse(source)}").body
    with np.errstate(all="ignore"):
        exec(compile(tree, "<program>", "exec"), names)
    return {name: np.asarray(names[name]) for name in outputs}


def assert_same(got, want, tolerance=None, label="the result"):
    """Types and shapes must be equal, integers exactly, and floats closely.

    The tolerance is relative to the largest finite value wanted; 0 asks for equality.
    """
    want = np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (
        f"{label} is {got.dtype}{list(got.shape)}, want {want.dtype}{list(want.shape)}"
    )
    same = np.asarray(got == want)
    if want.dtype.kind in "fc":
        tolerance = TOLERANCES[want.real.itemsize] if tolerance is None else tolerance
        with np.errstate(all="ignore"):
            scale = float(np.abs(want[np.isfinite(want)]).max(initial=0))
            slack = tolerance * scale if tolerance else 0
            same = same | np.isclose(got, want, tolerance, slack, equal_nan=True)
    if not same.all():
        at = tuple(map(int, np.unravel_index(np.argmin(same), same.shape)))
        raise AssertionError(
            f"{label} has {got[at]!r} at {list(at)}, want {want[at]!r}"
            f" ({np.count_nonzero(~same)} of {same.size} differ)"
        )


def sample(dtype, shape, seed=0):
    """Ordinary values: floats from 0.1 to 1.1, and integers that every width holds.

    `seed` may also be a NumPy generator, to draw several arrays from one stream.
    """
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "biu":
        bounds = {"b": (0, 2), "i": (-100, 100), "u": (0, 256)}[dtype.kind]
        return np.asarray(random.integers(*bounds, shape)).astype(dtype)
    values = random.uniform(0.1, 1.1, shape)
    if dtype.kind == "c":
        values = values + 1j * random.normal(size=shape)
    return np.asarray(values).astype(dtype)
