"""Patches and convolution layers, against NumPy."""

import numpy as np
import pytest
from harness import assert_same, sample
from vision_references import folded, layer, unfolded

X = sample("float32", (2, 3, 9, 11))
# The window, then the stride, the padding and the dilation.
TILINGS = [
    ((3, 2), (2, 3), (1, 0), (1, 2)),
    ((3, 3), (1, 1), (1, 1), (1, 1)),
    ((4, 5), (4, 2), (0, 6), (1, 1)),
    ((2, 3), (5, 4), (2, 1), (3, 2)),
]


@pytest.mark.parametrize("tiling", TILINGS)
def test_patches_and_layers(toolboxes, tiling):
    window, *steps = tiling
    tail = ", ".join(map(str, steps))
    patches = unfolded(X, *tiling)
    other, weights = sample("float32", patches.shape, 1), sample("float32", (4, 3, *window))
    outer = sample("float32", (2, 4, *patches.shape[2:4]))
    forward, by_input, by_weights = layer(X, weights, outer, *steps)
    wanted = {
        f"unfold(x, {window}, {tail})": patches,
        f"fold(p, (9, 11), {tail})": folded(other, (9, 11), *steps),
        f"conv2d(x, w, {tail})": forward,
        f"conv2d_input_gradient(g, w, (9, 11), {tail})": by_input,
        f"conv2d_weight_gradient(g, x, {window}, {tail})": by_weights,
    }
    inputs = {"x": X, "p": other, "w": weights, "g": outer}
    toolboxes(tier="interpreted").expect(inputs, wanted, "f4")


def test_a_layer_can_be_differentiated(toolboxes):
    weights, outer = sample("float32", (4, 3, 3, 3)), sample("float32", (2, 4, 5, 6))
    found = toolboxes(tier="interpreted").run(
        "a, b = grad(sum(g * conv2d(x, w, 2, 1)), (x, w))",
        {"x": X, "w": weights, "g": outer},
        ["a", "b"],
    )
    _, by_input, by_weights = layer(X, weights, outer, (2, 2), (1, 1), (1, 1))
    assert_same(found["a"], by_input.astype("f4"))
    assert_same(found["b"], by_weights)


@pytest.mark.long
def test_a_layer_fuses_with_its_activation(tb_each_form):
    x, weights = sample("float32", (2, 8, 24, 24)), sample("float32", (32, 8, 3, 3)) - 0.5
    patches = unfolded(x, (3, 3), (1, 1), (0, 0), (1, 1))
    want = np.maximum(np.einsum("ncyxij,fcij->nfyx", patches, weights), 0)
    assert tb_each_form.expect({"x": x, "w": weights}, {"maximum(conv2d(x, w), 0)": want}) == 1


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("unfold(x, 10)", "SHAPE", "spans 10 rows"),
        ("unfold(x, (1, 2, 3))", "SHAPE", "one number or two"),
        ("unfold(x, 2, 0)", "ARGUMENT", "stride"),
        ("unfold(x, 2, 1, -1)", "ARGUMENT", "padding"),
        ("unfold(x, 2, 1, 0, 2**62)", "ARGUMENT", "dilation"),
        ("fold(x, 20)", "SHAPE", "has [12, 10] patches, not [2, 3]"),
        ("conv2d(x, x[0])", "SHAPE", "four axes"),
        ("conv2d(x, x[:, :2])", "SHAPE", "channels"),
        ("conv2d_input_gradient(x, x, 9)", "SHAPE", "filters"),
        ("conv2d_weight_gradient(x, x, 3)", "SHAPE", "patches"),
    ],
)
def test_refusals(tb, call, status, words):
    tb.refuses({"x": X}, call, status, words)
