"""Checks derivatives against central differences of the program's own values."""

import numpy as np

STEP = 1e-6


def noise(generator, like):
    values = generator.standard_normal(np.shape(like))
    if np.iscomplexobj(like):
        values = values + 1j * generator.standard_normal(np.shape(like))
    return values


def slope_along(cx, program, inputs, tangents, outputs):
    """The central difference of each output."""
    ends = []
    for step in (STEP, -STEP):
        moved = {name: np.asarray(inputs[name] + step * t) for name, t in tangents.items()}
        ends.append(cx.run(program, inputs | moved, outputs))
    return [(ends[0][name] - ends[1][name]) / (2 * STEP) for name in outputs]


def assert_close(got, want, what):
    assert np.isfinite(got).all(), what
    scale = max(np.max(np.abs(want), initial=0), 1)
    np.testing.assert_allclose(got, want, rtol=0, atol=2e-6 * scale, err_msg=what)


def check_derivatives(cx, program, inputs, thorough=True):
    """The program assigns y, or is its expression. This checks the vjp by each inexact input
    and, if thorough, the jvp and the vjp's own derivative."""
    program = program if "y = " in program else f"y = {program}"
    generator = np.random.default_rng(1)
    names = [name for name, x in inputs.items() if np.asarray(x).dtype.kind in "fc"]
    tangents = {name: np.asarray(noise(generator, inputs[name])) for name in names}
    dtype, shape = cx.types(program, inputs, ["y"])["y"]
    w = np.asarray(noise(generator, np.zeros(shape, dtype)))
    inputs = inputs | {"w_": w} | {f"t_{name}": t for name, t in tangents.items()}
    by, along, pulled = ("".join(f"{p}{name}, " for name in names) for p in ("", "t_", "g_"))
    gradients = [f"g_{name}" for name in names]
    pulling = f"{program}\n{pulled} = vjp(y, ({by}), w_)"
    first = cx.run(pulling, inputs, gradients)
    total = 0
    for name in names:
        (change,) = slope_along(cx, program, inputs, {name: tangents[name]}, ["y"])
        got = first[f"g_{name}"]
        assert (got.dtype, got.shape) == (inputs[name].dtype, inputs[name].shape)
        assert_close(np.vdot(got, tangents[name]).real, np.vdot(w, change).real, f"vjp by {name}")
        total = total + change
    if not thorough:
        return
    assert_close(cx.value(f"{program}\njvp(y, ({by}), ({along}))", **inputs), total, "jvp")
    projection = " + ".join(f"sum(real(g_{name} * conj(t_{name})))" for name in names)
    second = cx.run(f"{pulling}\n{pulled} = grad({projection}, ({by}))", inputs, gradients)
    slopes = slope_along(cx, pulling, inputs, tangents, gradients)
    for name, want in zip(gradients, slopes, strict=True):
        assert_close(second[name], want, f"second derivative {name}")
