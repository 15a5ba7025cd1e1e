"""Sizes at which the scheduler changes its mind: tiles, linked groups, narrow sums, word loads.

Groups are linked, and division is our own, only on NVIDIA's GPUs; elsewhere the same programs take
the portable forms.
"""

import numpy as np
import pytest
from harness import Context, assert_same, sample

SOFTMAX = "e = exp(x - max(x, axis=1, keepdims=True)); y = e / sum(e, axis=1, keepdims=True)"


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [
        ("float32", (256, 384)),
        ("float32", (301, 403)),
        ("float32", (20011, 3)),
        ("float64", (33, 1500)),
        ("uint8", (1001, 203)),
        ("float16", (5003, 10)),
        ("complex64", (130, 300)),
    ],
)
def test_tiles_transpose_with_ragged_edges(both_forms, dtype, shape):
    inputs = {"a": sample(dtype, shape, 1), "b": sample(dtype, shape[::-1], 2)}
    both_forms.check("y = a.T + b; y2 = a[::-1, ::-1].T", inputs, launches=1)


def test_tiles_work_inside_a_batch(both_forms):
    both_forms.check(
        "y = transpose(x, (2, 1, 0)) * 2", {"x": sample("int32", (70, 9, 67))}, None, 1
    )


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [("float32", (3, 100003)), ("float32", (600, 9000)), ("float64", (2, 700000))],
)
def test_long_rows_are_reduced_and_broadcast(both_forms, dtype, shape):
    both_forms.check(SOFTMAX, {"x": sample(dtype, shape)}, launches=5)


def test_every_state_crosses_between_groups(both_forms):
    x = sample("float64", (3, 150001))
    program = (
        "y = var(x, axis=1); y2 = argmin(x, axis=1); y3 = sum(x * 1j + 1, axis=1);"
        "y4 = max(astype(x * 100, int8), axis=1); y5 = any(x > 1.09999, axis=1)"
    )
    both_forms.check(program, {"x": x}, launches=2)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(("dtype", "shape"), [("int32", (5_000_003,)), ("int64", (3, 140001))])
def test_long_scans_are_exact(both_forms, dtype, shape):
    program = f"y = cumsum(x, axis=-1, dtype={dtype}); y2 = maximum.accumulate(y, axis=-1)"
    both_forms.check(program, {"x": sample(dtype, shape)}, launches=6)


def test_a_long_scan_gives_the_same_bits_every_time(cx):
    x = sample("float32", 5_000_003) - np.float32(0.6)
    first = cx.value("cumsum(x)", x=x)
    assert_same(first, np.cumsum(x, dtype=np.float64).astype(np.float32), 1e-5)
    for _ in range(5):
        assert_same(cx.value("cumsum(x)", x=x), first, 0)


def test_a_scan_beside_a_reduction_of_its_row(both_forms):
    program = "y = cumsum(x, axis=1) / sum(x, axis=1, keepdims=True)"
    both_forms.check(program, {"x": sample("float64", (2, 90001))})


@pytest.mark.parametrize("rows", [384, 1280])
def test_parts_shorter_than_a_trip_stay_inside_the_array(both_forms, rows):
    both_forms.check("y = sum(x, axis=0)", {"x": sample("float32", (rows, 100))})


def test_many_loads_share_one_test_for_the_tail(contexts):
    cx = contexts(kernel_form="cpu")
    inputs = {f"a{i}": sample("float32", (9, 83), i) for i in range(26)}
    total = "t = " + " + ".join(inputs)
    cx.check(total + "; y = t", inputs, launches=1)
    cx.check(total + "; y = cumsum(t, axis=1) / max(t, axis=1)[:, None]", inputs, launches=1)


def test_more_work_items_than_one_launch_takes(cx):
    if not cx.is_gpu:
        pytest.skip("a CPU takes minutes")
    rows = 2**27 + 3
    y = cx.value(f"astype(sum((arange({rows})[:, None] + arange(999)) & 1023, axis=1), int32)")
    first = ((np.arange(1024)[:, None] + np.arange(999)) & 1023).sum(axis=1, dtype=np.int32)
    assert_same(y, np.resize(first, rows))


def test_narrow_sums_do_not_overflow(both_forms):
    inputs = {
        "u": np.full(3_000_001, 65535, np.uint16),
        "i": np.full((70001, 40), -32768, np.int16),
    }
    both_forms.check("y = sum(u); y2 = sum(i, axis=0)", inputs)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_small_elements_load_from_any_offset(both_forms, dtype):
    program = "y = x[1:-4] ^ x[2:-3] ^ x[3:-2] ^ x[5:]"
    for length in (6, 1024, 1029):
        both_forms.check(program, {"x": sample(dtype, length)}, launches=1)


@pytest.mark.parametrize("spread", ["every exponent", "near one"])
def test_division_and_square_root_round_correctly(cx, spread):
    bits = np.random.default_rng(7).integers(0, 2**32, (2, 1 << 22), np.uint32)
    if spread == "near one":
        bits = bits & 0x00FFFFFF | 0x3F000000
        # Quotients are hardest to round when the divisor's fraction is nearly all ones.
        bits[1, ::3] |= 0x007FFFF0
    a, b = bits.view(np.float32)
    cx.check("y = a / b; y2 = sqrt(abs(b))", {"a": a, "b": b}, tolerance=0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("shape", [(131, 1030), (70, 514)])
def test_stencils_walk_in_bands(both_forms, shape):
    program = "y = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, 2:]"
    inputs = {"u": sample("int32", shape)}
    both_forms.check(program, inputs, launches=1)
    both_forms.check(program + "; y2 = sum(y); y3 = argmax(y)", inputs, launches=3)


def test_short_rows_are_loaded_in_packs(both_forms):
    inputs = {"p": sample("float32", (5003, 8), 1), "c": sample("float32", (7, 8), 2)}
    both_forms.check("y = min(sum((p[:, None, :] - c) ** 2, axis=2), axis=1)", inputs, launches=1)


def test_many_results_share_the_loads_of_their_loop(both_forms):
    inputs = {"x": sample("float32", 4500, 1), "m": sample("float32", 301, 2)}
    both_forms.check("y = sum(m / (1 + x[:, None] * m), axis=1)", inputs, launches=1)


def test_a_nested_loop_is_repeated_for_each_coordinate(both_forms):
    program = "d = p[:, None] - p; y = sum(d / sqrt(sum(d * d, axis=2) + 1)[:, :, None], axis=1)"
    both_forms.check(program, {"p": sample("float32", (2051, 3))}, launches=2)


def test_positions_when_nothing_beats_the_identity(both_forms):
    x = np.full((3, 1000), np.inf, np.float32)
    x[1, 700:] = np.nan
    x[2, [999, 333]] = 0
    both_forms.check("y = argmin(x, axis=1); y2 = argmax(-x, axis=1)", {"x": x}, launches=1)


def test_arrays_larger_than_a_cache_stream(both_forms):
    inputs = {"a": sample("float32", (2050, 2048), 1), "b": sample("float32", (2048, 2050), 2)}
    both_forms.check("y = a + b.T", inputs, launches=1)
    both_forms.check("y = ravel(a)[1:] * ravel(b)[:-1]; y2 = mean(a, axis=0)", inputs, launches=3)


@pytest.mark.parametrize("shape", [(1100, 1030), (40003, 131)])
def test_tall_columns_take_little_memory_beside_their_array(shape):
    x = sample("float32", shape)
    program = (
        "y = mean(x, axis=0); y2 = var(x, axis=0); y3 = argmax(x, axis=0); y4 = sum(x > 1, axis=0)"
    )
    with Context(kernel_form="cpu") as fresh:
        result = fresh.run(program, {"x": x})
        assert fresh.count("peak_bytes") < 1.05 * x.nbytes
    wide = x.astype(np.float64)
    assert_same(result["y"], wide.mean(0).astype(np.float32), 1e-6)
    assert_same(result["y2"], wide.var(0).astype(np.float32), 1e-5)
    assert_same(result["y3"], x.argmax(0))
    assert_same(result["y4"], (x > 1).sum(0))
