"""Two products with work on rows between them are one kernel, which never stores the scores."""

import numpy as np
import pytest
from harness import Context, assert_same, run_numpy, sample

WEIGHTS = "e = exp(s - max(s, axis=-1, keepdims=True))\n"
SOFTMAX = WEIGHTS + "y = e / sum(e, axis=-1, keepdims=True) @ v"
ATTENTION = "s = q @ k.mT * 0.125\n" + SOFTMAX
long = pytest.mark.long


def operands(stack=(2,), rows=70, inner=19, keys=301, columns=37, dtype="float32", shared=None):
    """`shared` is the stack of the keys and values, if that is another."""
    random = np.random.default_rng(rows + keys)
    shared = stack if shared is None else shared
    shapes = {
        "q": (*stack, rows, inner),
        "k": (*shared, keys, inner),
        "v": (*shared, keys, columns),
    }
    return {name: random.normal(size=shape).astype(dtype) for name, shape in shapes.items()}


@pytest.fixture
def cpu(contexts):
    return contexts(kernel_form="cpu")


def test_attention_is_one_kernel_at_any_size(cpu):
    cpu.check(ATTENTION, operands(), launches=1)
    for sizes in ((200, 256, 128, 256), (385, 129, 129, 9), (24, 16, 1031, 64), (401, 64, 65, 81)):
        assert cpu.check(ATTENTION, operands((3,), *sizes), launches=1).builds == 0


def test_rows_of_infinities_and_nans_are_as_in_numpy(each_form):
    inputs = operands()
    bias = np.zeros((70, 301), np.float32)
    bias[0] = -np.inf
    bias[1, :290] = bias[2, 5:] = bias[3, 100:280] = -np.inf
    bias[4, 0] = bias[5, 150] = bias[6, 300] = np.nan
    bias[7, 0] = bias[8, 300] = np.inf
    bias[9], bias[9, 200] = -np.inf, np.nan
    bias[10] = np.arange(301)  # each block's maximum dwarfs the last
    bias[11] = -np.arange(301)
    bias[12], bias[13] = 3e38, -3e38
    y = each_form.check("s = q @ k.mT + bias\n" + SOFTMAX, inputs | {"bias": bias})["y"]
    assert np.flatnonzero(np.isnan(y[0, :, 0])).tolist() == [0, 4, 5, 6, 7, 8, 9]


def test_a_row_without_a_maximum_is_nan_without_its_sum_too(each_form):
    mask = sample("bool", (70, 301))
    mask[3] = False
    program = "s = where(mask, q @ k.mT, -inf)\n" + WEIGHTS + "y = e @ v"
    assert np.isnan(
        each_form.check(program, operands() | {"mask": mask}, launches=1)["y"][:, 3]
    ).all()


CAUSAL = "where(arange(70)[:, None] >= arange(301), q @ k.mT, -inf)"
SCORES = "s = q @ k.mT\n"
TOTAL = "sum(e, axis=-1)[..., None]"
SPELLINGS = {
    "activation": "y = maximum(q @ k.mT, 0) @ v",
    "causal": f"s = {CAUSAL}\n{SOFTMAX}",
    "no work": "y = q @ k.mT @ v",
    "score used twice": SCORES + "y = (s * tanh(s)) @ v + 1",
    "divided last": SCORES + WEIGHTS + f"y = (e @ v) / {TOTAL}",
    "reciprocal": SCORES + WEIGHTS + f"y = (e * (2 / {TOTAL})) @ v",
    "other factors": SCORES + WEIGHTS + f"y = (q[..., :1] * e / {TOTAL} / 3) @ v",
    "weighted mean": f"e = (q @ k.mT) ** 2\ny = e / {TOTAL} @ v",
    "einsum": "s = einsum('bid,bjd->bij', q, k)\n"
    + WEIGHTS
    + f"y = einsum('bij,bjd->bid', e / {TOTAL}, v)",
    "reduced after": ATTENTION + "\ny = max(y * 2, axis=-1)",
    "computed operands": "q, k, v = q - 1, k[:, ::-1] * 2, abs(v)\n" + ATTENTION,
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.long_but_one_in(3)) for name in SPELLINGS],
)
def test_other_work_between_the_products_fuses(each_form, name):
    each_form.check(SPELLINGS[name], operands(), launches=1)


NEAR_MISSES = {
    "scores wanted": ATTENTION + "\ny2 = s",
    "sum wanted": ATTENTION + f"\ny2 = {TOTAL}",
    "down the columns": SCORES + "e = exp(s - max(s, axis=-2, keepdims=True))\ny = e @ v",
    "sum of another row": SCORES + WEIGHTS + "y = e / sum(e, axis=-1)[..., ::-1, None] @ v",
    "sum of another value": SCORES + WEIGHTS + "y = e / sum(e * e, axis=-1)[..., None] @ v",
    "maximum of another value": SCORES + "y = exp(s / 2 - max(s, axis=-1)[..., None]) @ v",
    "sum spread down the columns": SCORES + WEIGHTS + "y = e / sum(e, axis=-1)[:, None] @ v",
    "factor from another product": SCORES
    + WEIGHTS
    + "y = (max(q @ concatenate((k, q), axis=1).mT, axis=-1)[..., None] * e) @ v",
    "transposed": SCORES + "y = tanh(s.mT) @ v",
    "scores on both sides": SCORES + "y = tanh(s) @ s",
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.long_but_one_in(9)) for name in NEAR_MISSES],
)
def test_what_only_looks_like_a_chain_is_right(cpu, name):
    cpu.check(NEAR_MISSES[name], operands(rows=96, keys=96, columns=96))


@long
@pytest.mark.parametrize(
    ("stack", "shared"), [((), ()), ((2, 3), (2, 3)), ((2, 3), (2, 1)), ((3,), ())]
)
def test_stacks_broadcast(each_form, stack, shared):
    each_form.check(ATTENTION, operands(stack, shared=shared), launches=1)


@pytest.mark.long_but_one_in(4)
@pytest.mark.parametrize(("inner", "columns"), [(3, 2), (1, 40), (40, 1), (1, 1)])
def test_thin_products_chain_if_the_scores_are_many(cpu, inner, columns):
    cpu.check(ATTENTION, operands((2,), 301, inner, 501, columns), launches=1)


@long
def test_one_side_may_serve_the_whole_stack(each_form):
    inputs = operands()
    for name in "kv":
        each_form.check(ATTENTION, inputs | {name: inputs[name][0]}, launches=1)


@long
def test_operands_may_lie_either_way(each_form):
    turned = {name: x.mT.copy() for name, x in operands().items()}
    each_form.check("q, k, v = q.mT, k.mT, v.mT\n" + ATTENTION, turned, launches=1)


@pytest.mark.parametrize("dtype", ["float64", pytest.param("float16", marks=long)])
def test_other_types(each_form, dtype):
    each_form.check(ATTENTION, operands(inner=131, columns=251, dtype=dtype), launches=1)


@long
def test_a_chain_in_a_loop(each_form):
    program = "for i in range(9):\n    " + ATTENTION.replace("\n", "\n    ") + "\n    q = y\ny = q"
    each_form.check(program, operands(columns=19), launches=10)


@pytest.mark.parametrize("form", ["cpu", pytest.param("gpu", marks=long)])
def test_memory_is_linear_in_the_length(form):
    inputs = operands((2,), 1500, 19, 1500, 37)
    with Context(kernel_form=form) as own:
        assert_same(own.run(ATTENTION, inputs)["y"], run_numpy(ATTENTION, inputs)["y"])
        assert own.count("peak_bytes") < 2 * sum(x.nbytes for x in inputs.values())
