"""The Mersenne Twister, against NumPy's and the C++ standard."""

import numpy as np
import pytest


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("form", ["cpu", "gpu"])
def test_streams_go_on_where_they_stopped(toolboxes, form):
    seeds = (5489, 2**32 - 1)
    found = toolboxes(kernel_form=form, tier="interpreted").run(
        f"state = stack([mersenne_state({seeds[0]}), mersenne_state({seeds[1]})])\n"
        "a, state = mersenne_twister(state, 229)\n"
        "b, state = mersenne_twister(state, 0)\n"
        "c, state = mersenne_twister(state, 9771)",
        outputs=["a", "b", "c"],
    )
    words = np.hstack([found[name] for name in "abc"])
    want = [np.random.RandomState(seed).randint(2**32, size=10000, dtype="u4") for seed in seeds]
    np.testing.assert_array_equal(words, np.array(want), strict=True)
    assert words[0, -1] == 4123659995  # which the C++ standard requires


def test_refusals(tb):
    tb.refuses({}, "mersenne_state(2**32)", "ARGUMENT", "seed")
    tb.refuses({}, "mersenne_twister(zeros(624), 1)", "TYPE", "uint32")
    tb.refuses({}, "mersenne_twister(mersenne_state(1)[1:], 1)", "SHAPE", "624")
    tb.refuses({}, "mersenne_twister(mersenne_state(1), -1)", "ARGUMENT", "count")
